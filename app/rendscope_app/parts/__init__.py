"""The page for BRep parts."""
