"""Where state lives: Redis, the database and blobs."""
