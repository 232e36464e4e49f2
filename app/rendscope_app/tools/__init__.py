"""The modes that work across documents."""
