"""Appraising a dossier without a model: which facts matter most, which disagree, and what they leave open."""
