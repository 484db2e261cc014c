"""Traces of a run."""
