"""``woodgrain advise``."""

from dataclasses import replace

from woodgrain.cli.options import Group, Jobs, Json, LabelledFile, MaxRows, Scale, Seed
from woodgrain.cli.output import print_json, print_notes, show, stdout


def advise(
    table: LabelledFile,
    group: Group = None,
    scale: Scale = "range",
    max_rows: MaxRows = 5000,
    seed: Seed = 0,
    jobs: Jobs = -1,
    as_json: Json = False,
) -> None:
    """Say which model to use on a table and what error to expect, in seconds."""
    from woodgrain.advice.adviser import advise
    from woodgrain.report.advice import advice_summary, fit_command
    from woodgrain.report.terminal import words

    data = table.read(group=group)
    advice = advise(
        data.X,
        data.y,
        groups=data.groups,
        task=data.task,
        scale=scale,
        max_rows=max_rows,
        random_state=seed,
        n_jobs=jobs,
    )
    print_notes(advice.notes)
    if as_json:
        print_json(replace(advice, notes=(*data.notes, *advice.notes)))
    else:
        show(advice_summary(advice, data.name), "")
        command = fit_command(table.arguments(group=group), advice.method)
        stdout.print(words(f"Next: {command}"), soft_wrap=True)
