"""The page in the browser and its API. They call the library and listen, and do no research."""
