"""Faces: embedding them, and naming those who enrolled."""
