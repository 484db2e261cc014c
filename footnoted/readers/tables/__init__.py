"""Tables of every format: their grids, their headers, and their rows as sentences."""
