"""The gathering engine: from a task, sources and a picker to facts. It knows nothing of nodes or runs."""
