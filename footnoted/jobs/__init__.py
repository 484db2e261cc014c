"""Jobs built on the graph or the engines."""
