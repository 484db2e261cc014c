"""`table`: fill the empty cells of a table, each with a checked value and its quote."""
