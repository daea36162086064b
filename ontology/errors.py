"""The error for what a user can mend."""


class InputError(ValueError):
    """A file, name or option is wrong. The message is one sentence that names the cause, fit to show as it is."""
