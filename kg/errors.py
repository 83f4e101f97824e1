"""The one error that is not a bug."""


class InputError(ValueError):
    """Bad input or usage. The message names the cause and the remedy; the CLI exits with status 2."""
