"""The options that several commands share, each declared once.

A command's parameter annotated with one of the dataclasses here stands for all of its fields.
"""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from woodgrain._base.words import PLACES_IN_FILE
from woodgrain.cli.output import print_notes

if TYPE_CHECKING:
    from woodgrain.reading.table import Table

Scale = Annotated[
    str,
    Option(
        "--scale",
        metavar="range|standard|none",
        help="Put each column on 0..1, give it a spread of 1, or leave its units.",
    ),
]
MaxRows = Annotated[
    int | None,
    Option("--max-rows", metavar="N", help="Work on a sample that keeps the class shares."),
]
Seed = Annotated[int, Option("--seed", metavar="N", help="The same seed gives the same result.")]
Jobs = Annotated[int, Option("--jobs", metavar="N", help="Threads to use; -1 is every core.")]
Json = Annotated[bool, Option("--json", help="Print the whole result as one JSON object.")]
Group = Annotated[
    str | None,
    Option("--group", metavar="COL", help="Keep rows that share this column's value together."),
]
Time = Annotated[
    str | None,
    Option("--time", metavar="COL", help="Learn its trend and seasons, and test on later rows."),
]
Weight = Annotated[str | None, Option("--weight", metavar="COL", help="How much each row counts.")]
Exposure = Annotated[
    str | None,
    Option("--exposure", metavar="COL", help="The target is a rate times this, such as years."),
]
Scoring = Annotated[
    str | None,
    Option("--scoring", metavar="NAME", help="The score that counts, such as f1 or mae."),
]
Positive = Annotated[
    str | None,
    Option("--positive", metavar="CLASS", help="The class of interest; by default, the rarer."),
]
ModelFile = Annotated[
    Path, Option("--model", metavar="FILE", help="A file from `fit`.", show_default=False)
]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", metavar="ADDRESS", help="Work on this dask.distributed cluster."),
]


def _file_option(flag: str, metavar: str | None, text: str) -> Any:
    panel = "Reading the file (each is worked out unless given)"
    return Option(flag, metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


def _column_option(flag: str, text: str, metavar: str = "COL") -> Any:
    panel = "Columns (by name, or by position from 1)"
    return Option(flag, metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


@dataclass(frozen=True)
class TableFile:
    """TABLE, and the flags that override each guess about its format."""

    path: Annotated[
        str,
        Argument(
            metavar="TABLE",
            help="A file, - for standard input, or an example such as demo:digits.",
            show_default=False,
        ),
    ]
    format: Annotated[
        str | None,
        _file_option("--format", "NAME", "csv, excel, parquet, feather, jsonl, arff or libsvm."),
    ] = None
    separator: Annotated[
        str | None, _file_option("--separator", "CHAR", "What parts the cells, or tab, or space.")
    ] = None
    decimal: Annotated[
        str | None, _file_option("--decimal", "CHAR", "The decimal mark: a point or a comma.")
    ] = None
    encoding: Annotated[
        str | None, _file_option("--encoding", "NAME", "Such as utf-8, cp1252 or utf-16.")
    ] = None
    header: Annotated[
        bool | None,
        _file_option("--header/--no-header", None, "Whether the first row names the columns."),
    ] = None
    skip_rows: Annotated[
        int | None, _file_option("--skip-rows", "N", "Lines above the table, such as a title.")
    ] = None
    sheet: Annotated[
        str | None, _file_option("--sheet", "NAME", "The workbook's sheet, or the zip's file.")
    ] = None
    missing: Annotated[
        list[str] | None,
        _file_option("--missing", "TEXT", "A further mark for missing, such as -999. Repeatable."),
    ] = None
    day_first: Annotated[
        bool | None,
        _file_option("--day-first/--month-first", None, "How to read a date such as 01/02/2024."),
    ] = None

    @property
    def reading(self) -> dict[str, Any]:
        """The flags that were given, as keywords of `read_table`."""
        given = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        return {name: value for name, value in given.items() if value is not None}


@dataclass(frozen=True)
class FileWithColumns(TableFile):
    """A `TableFile` with a label, and the flags that say what each column is."""

    target: Annotated[
        str | None,
        _column_option(
            "--target", "What to predict. By default one named like a label, or the last."
        ),
    ] = None
    drop: Annotated[
        list[str] | None, _column_option("--drop", "Leave a column out. Repeatable.")
    ] = None
    categorical: Annotated[
        list[str] | None,
        _column_option("--categorical", "Its numbers are codes of categories. Repeatable."),
    ] = None
    text: Annotated[
        list[str] | None,
        _column_option("--text", "Learn from its words, whatever it looks like. Repeatable."),
    ] = None
    text_encoder: Annotated[
        str | None,
        _column_option(
            "--text-encoder",
            "Also read text with this pretrained encoder: a folder, or a Hugging Face name.",
            "NAME",
        ),
    ] = None
    use: Annotated[
        list[str] | None,
        _column_option("--use", "Keep a column that looks like an identifier. Repeatable."),
    ] = None
    read_share: Annotated[
        float | None,
        _file_option("--read-share", "SHARE", "Read a random part of a huge file, such as 0.1."),
    ] = None


@dataclass(frozen=True)
class LabelledFile(FileWithColumns):
    """One table whose target may be classes or numbers."""

    task: Annotated[
        str | None,
        Option(
            "--task",
            metavar="classification|regression",
            help="Whether the target holds classes or numbers. By default its values decide.",
            show_default=False,
        ),
    ] = None

    def read(self, scoring: str | None = None, **keywords: Any) -> "Table":
        """Read the table, and print what was assumed on standard error."""
        from woodgrain.reading.table import read_table

        if scoring is not None:
            from woodgrain.evaluation.scores import task_of

            keywords["task"] = task_of(scoring, self.task)
        table = read_table(self.path, **self.reading | keywords)
        print_notes(table.notes)
        PLACES_IN_FILE.set(table._places)
        return table

    def arguments(self, **flags: str | None) -> tuple[str, ...]:
        """The words that make another command read the same columns, and those `flags` given."""
        words = [self.path]
        given = {name: value for name, value in flags.items() if value is not None}
        for name, value in (self.reading | given).items():
            flag = name.replace("_", "-")
            if isinstance(value, bool):
                opposite = "--month-first" if name == "day_first" else f"--no-{flag}"
                words.append(f"--{flag}" if value else opposite)
            else:
                for item in value if isinstance(value, list) else [value]:
                    words += [f"--{flag}", str(item)]
        return tuple(words)


def names(text: str) -> list[str]:
    """The items of a flag such as ``--methods tree,bagging``."""
    return [name.strip() for name in text.split(",") if name.strip()]
