"""Meshes, alignment and splines, with no knowledge of anatomy."""
