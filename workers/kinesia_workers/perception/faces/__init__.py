"""Finding faces, with MediaPipe's networks."""
