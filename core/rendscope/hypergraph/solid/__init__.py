"""The hypergraph and the fragments of a BRep part."""
