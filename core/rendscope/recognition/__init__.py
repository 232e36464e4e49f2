"""From network outputs to symbols."""
