"""Web pages, and books and other formats that hold HTML. `reader` is the way in."""
