"""Hands and their gestures."""
