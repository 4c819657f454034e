"""Training of the face detector: `python -m tools.face_detector SHARED`."""
