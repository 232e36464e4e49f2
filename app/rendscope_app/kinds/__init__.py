"""One package for each kind of document, and the registry that lists them."""
