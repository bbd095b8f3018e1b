"""The error that users see."""


class InputError(ValueError):
    """A fault that the user can mend. Its message names the file, the place and the mend."""


def missing_extra(option: str, extra: str) -> InputError:
    return InputError(
        f"{option} needs the extra amodal[{extra}]. In amodal's folder, run "
        f"`python launch.py --with {extra}`, or "
        f'`pip install -c constraints.txt ".[{extra}]"` if you installed with pip.'
    )
