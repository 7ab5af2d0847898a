"""Pose networks that are trained with torch."""
