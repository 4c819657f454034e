"""What an artist looks at beside the face: restored bone, a section, flags and muscle guides."""
