"""Bytes in, a document out. One folder a family of formats."""
