"""Site runs on Celery workers, with one store. Only the commands import this package."""
