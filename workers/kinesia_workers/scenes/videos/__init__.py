"""Following a scene through a video file, as a job."""
