"""Spreadsheets and CSV, as grids of displayed text. `reader` is the way in."""
