"""Checking a report that somebody else wrote."""
