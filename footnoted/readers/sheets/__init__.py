"""Spreadsheets: a file becomes grids of displayed text, and a grid becomes tables of quotable rows."""
