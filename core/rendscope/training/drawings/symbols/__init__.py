"""Families of plan symbols. Each function draws one member, in metres, with its back on the x axis."""
