"""One template a model call."""
