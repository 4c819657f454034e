"""Learning a face model from real heads."""
