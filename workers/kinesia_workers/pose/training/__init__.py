"""Training pose networks with torch, and scoring any pose model."""
