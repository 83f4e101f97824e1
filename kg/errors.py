"""The one error that is not a bug."""


class InputError(ValueError):
    """Bad input or usage. The message names the cause and the remedy; the CLI exits with status 2."""


class UndecidedError(InputError):
    """A log can be read in several ways, or in none without a choice, and this option settles it.

    `guess` is the likeliest value, if there is one. Only `kg inspect` takes it, to show what comes next.
    """

    def __init__(self, message: str, option: str = "", guess: object = None) -> None:
        super().__init__(message)
        self.option, self.guess = option, guess
