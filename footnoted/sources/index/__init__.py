"""The index of the user's documents: which files there are, what they say, and where that is kept."""
