"""The error that users see."""


class InputError(ValueError):
    """A fault that the user can mend. Its message names the file, the place and the mend."""
