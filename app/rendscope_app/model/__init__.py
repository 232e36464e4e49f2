"""The open documents and all that the widgets share. Nothing here makes a widget."""
