"""The error for anything that the user can mend."""


class InputError(ValueError):
    """A file or an option is wrong. The message is one line, with the cause and the fix."""
