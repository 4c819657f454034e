"""The synthetic example skull, modelled from signed distance fields and copied from nobody.

Shapes are written for the subject's left half as (x, ahead, z) in millimetres, where `ahead` is the head frame's -Y.
Proportions follow the means of W. W. Howells' craniometric data, between the pooled and the male ones.
"""
