"""Text files with a structure of their own: data, notebooks and mark-up languages."""
