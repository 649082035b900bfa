"""The error that users can put right."""


class InputError(ValueError):
    """A file, setting or question cannot be used. The text is one line that names the cause."""
