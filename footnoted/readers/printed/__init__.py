"""From words placed on a page, by a PDF or by OCR, to paragraphs, headings and tables."""
