"""What office files share: the archive, formatted text, drawings and charts."""
