"""The statistical model of skin, bone and properties, and its file."""
