"""The commands. Each has a function that adds its flags, and one whose docstring is its help."""
