"""The Celery workers, which run the networks."""
