"""Finding hands, with MediaPipe's networks."""
