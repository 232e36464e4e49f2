"""The window and the command line: thin users of the `rendscope` library."""
