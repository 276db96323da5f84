"""The one exception that the command line shows without a traceback."""


class InputError(ValueError):
    """A file, option or model that cannot be used. The message names the cause and what to do."""
