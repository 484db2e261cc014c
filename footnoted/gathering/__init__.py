"""The gathering engine: from a task and sources to facts, and what they leave open. It knows no runs."""
