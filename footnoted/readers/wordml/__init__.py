"""The parts of a Word document's XML: styles, numbering, runs of text, equations and tables."""
