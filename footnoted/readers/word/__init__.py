"""Word documents (`reader`) and OpenDocument texts (`odt`)."""
