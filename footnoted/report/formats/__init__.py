"""A report as an HTML page, a Word document or a PDF."""
