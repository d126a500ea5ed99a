"""What surrounds every command: its groups of options, its progress, and how it ends."""

import inspect
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import fields, is_dataclass
from typing import Any, NoReturn

import typer

from woodgrain._base.errors import InputError
from woodgrain.cli.output import print_error, print_notes

_BAD_INPUT = 2
_CLOSED_PIPE = 141  # what a shell reports for any program whose reader has gone


def as_command(function: Callable[..., None]) -> Callable[..., None]:
    """`function` as Typer should see it, with each dataclass parameter spread into its fields."""
    own = inspect.signature(function, eval_str=True).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}

    def command(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        with _clear_ends():
            from woodgrain.cli.compiling import compiling_beside
            from woodgrain.cli.progress import showing_progress  # Numba is slow to import

            with compiling_beside(function.__name__, given.get("jobs")), showing_progress():
                copy_context().run(function, **given)  # so that what it sets ends with it

    spread = [p for p in own if p.name not in groups]
    for group in groups.values():
        spread += inspect.signature(group).parameters.values()
    command.__name__, command.__doc__ = function.__name__, function.__doc__
    command.__annotations__ = {p.name: p.annotation for p in spread}
    signature = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in spread])
    command.__signature__ = signature  # type: ignore[attr-defined]
    return command


@contextmanager
def _clear_ends() -> Iterator[None]:
    """Turn each failure that is no fault of ours into one message and an exit code."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print_notes([str(message)])
            yield
        sys.stdout.flush()
    except InputError as error:
        _fail(error)
    except MemoryError:
        _fail("Out of memory. Work on a sample with --max-rows, or leave out columns with --drop.")
    except BrokenPipeError:
        _discard_output()
        raise typer.Exit(_CLOSED_PIPE) from None
    except OSError as error:
        _discard_output()
        _fail(f"Cannot use {error.filename or 'the output'}: {error.strerror or error}.")


def _fail(message: object) -> NoReturn:
    print_error(message)
    raise typer.Exit(_BAD_INPUT)


def _discard_output() -> None:
    """Or Python would try to flush it again on leaving, and complain."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
