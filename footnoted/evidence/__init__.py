"""The records of a piece of research, and the dossier that files them."""
