"""The one error for faults in the user's input, the checks that raise it, and a warning."""

from collections.abc import Collection
from difflib import get_close_matches
from numbers import Integral, Real


class InputError(ValueError):
    """A fault in the user's data, file or arguments. The message names the cause."""


class DriftWarning(UserWarning):
    """New rows differ grossly from those that the model learnt from. `drift` tells more."""


def check_choice(what: str, name: object, choices: Collection[str]) -> None:
    """Refuse a name that is not among `choices`, and list those that are."""
    if isinstance(name, str) and name in choices:
        return
    close = get_close_matches(str(name).lower(), choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise InputError(f"Unknown {what} {name!r}.{hint} Choose from: {', '.join(choices)}.")


def check_count(what: str, value: object, least: int = 1) -> int:
    """Return `value` as a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def check_limit(what: str, value: object, least: int = 1) -> int | None:
    """As `check_count`, where None means no limit."""
    return None if value is None else check_count(what, value, least)


def check_number(what: str, value: object, least: float, most: float = float("inf")) -> float:
    """Return `value` as a number from `least` to `most`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not least <= float(value) <= most:
        span = f"of at least {least:g}" if most == float("inf") else f"from {least:g} to {most:g}"
        raise InputError(f"{what} must be a number {span}, not {value!r}.")
    return float(value)
