"""Text files: plain text, mail, mark-up languages, notebooks and data."""
