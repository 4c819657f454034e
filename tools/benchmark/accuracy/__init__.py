"""The accuracy of the face on real heads."""
