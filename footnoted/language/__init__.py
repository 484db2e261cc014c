"""Words, sentences, figures, dates and ranking. Nothing here knows of research."""
