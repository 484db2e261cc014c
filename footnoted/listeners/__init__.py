"""What listens to a run's events: the log, the transcript and traces."""
