"""Training with torch. Only `in_job` needs the rest of the service."""
