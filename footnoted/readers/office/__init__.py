"""Slides, OpenDocument texts, books and mail, and what they share with spreadsheets."""
