"""Blurring the heads of those who are not recognised, in photos and videos."""
