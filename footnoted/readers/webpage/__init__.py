"""The parts of the HTML reader, one for each question that it asks of a page."""
