"""From geometry to nodes, edges, hyperedges and fragments (RendNet 3.2 and 3.4)."""
