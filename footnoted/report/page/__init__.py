"""Results as HTML: the templates of all three kinds, and what a report's needs to know."""
