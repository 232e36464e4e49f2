"""An object that is reconstructed from its views."""
