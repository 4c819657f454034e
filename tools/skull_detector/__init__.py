"""Builds the skull atlas and the skull's spin-image classifiers from real CT skulls."""
