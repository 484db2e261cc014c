"""Bytes in, sentences out. One module a format."""
