"""BRep parts, whose machining features are listed."""
