"""The records of a piece of research, the dossier that files them, and what code alone makes of them."""
