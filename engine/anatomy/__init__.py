"""Landmarks, tissue depths, the Frankfort frame and published rules for the features."""
