"""Addresses, connections and retries."""
