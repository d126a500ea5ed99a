"""The commands, gathered into one program."""

from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from woodgrain._base.version import __version__
from woodgrain.cli.command import as_command

# In the order of the help. Each is the function of that name in the module of that name.
_PANELS = {
    "Understand a table": ("analyze", "advise", "measure", "hardness", "compare"),
    "Use a model": ("fit", "predict", "explain", "evaluate", "drift", "export"),
    "Research": ("study", "consistency", "download"),
    "Set up": ("warmup",),
}


class _PlainHelp:
    """Leaves out the `<bool>` that Typer would print beside a flag, which takes no value."""

    def get_params(self, context: Any) -> list[Any]:
        params = super().get_params(context)  # type: ignore[misc]
        for param in params:
            if getattr(param, "is_flag", False):
                param.metavar = ""
        return params


class _Command(_PlainHelp, TyperCommand):
    pass


class _Group(_PlainHelp, TyperGroup):
    pass


app = typer.Typer(
    cls=_Group,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Try it on a built-in example: woodgrain analyze demo:wine",
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"woodgrain {__version__}")
        raise typer.Exit


@app.callback()
def _woodgrain(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Measure why a prediction problem is hard, and grow the forest that fits it."""


for _panel, _names in _PANELS.items():
    for _name in _names:
        _command = getattr(import_module(f"woodgrain.cli.commands.{_name}"), _name)
        app.command(cls=_Command, rich_help_panel=_panel)(as_command(_command))
