"""What every run has, whatever its job: a record, a journal, a runner, a scheduler and a catalog."""
