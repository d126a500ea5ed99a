"""The choices that define a study, and the paper's as a preset."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, cast

from woodgrain._base.errors import InputError, check_choice, check_count, check_number
from woodgrain._base.seeds import Seed, seed_sequence
from woodgrain.complexity.catalogue import SETS, chosen
from woodgrain.data.encoder import SCALES
from woodgrain.data.problem import Problem
from woodgrain.evaluation.estimators import Methods, as_methods
from woodgrain.evaluation.significance import PAPER_METHODS
from woodgrain.registry import described, make_classifier

Pick = tuple[int, int] | None  # two of a table's classes, or None for all of them at once


@dataclass(frozen=True, eq=False)
class Design:
    """What a study computes. Who computes it, and where it is kept, never change the result."""

    methods: dict[str, Any]  # by label: a registered name or a classifier
    measures: tuple[str, ...] = SETS["ho"]
    picks: Callable[[Problem], Iterable[Pick]] = Problem.pairs
    scale: str = "range"
    stratify: bool = True
    class_rows: int | None = None  # the most rows of one class; this changes the class shares
    max_rows: int | None = None  # the most rows of one problem; this keeps them
    compare_separable: bool = False
    subspace_sizes: tuple[float, ...] = ()  # further shares of the columns to try
    seed: int = 0
    preset: str | None = None

    @property
    def has_groups(self) -> bool:
        return all(role in self.methods for role in PAPER_METHODS)

    @property
    def all_methods(self) -> dict[str, Any]:
        """The methods, and a subspace forest of each further size."""
        return self.methods | {
            sized("subspace", size): make_classifier(
                "subspace", max_features=size, scale=self.scale
            )
            for size in self.subspace_sizes
        }


def sized(name: str, size: float) -> str:
    """The name of a method or column for one further subspace size."""
    return f"{name}_{size:g}"


_PLAIN = Design(as_methods(PAPER_METHODS))
PRESETS = {
    "ho2002": replace(_PLAIN, scale="none", stratify=False, class_rows=2000, preset="ho2002"),
}


def design_of(
    preset: str | None = None,
    *,
    methods: Methods | None = None,
    measures: str | Iterable[str] | None = None,
    scale: str | None = None,
    max_rows: int | None = None,
    compare_separable: bool = False,
    subspace_sizes: Iterable[float] = (),
    random_state: Seed = 0,
) -> Design:
    """A checked design. Whatever is None is the preset's choice, or else the default."""
    if preset is not None:
        check_choice("preset", preset, PRESETS)
    base = _PLAIN if preset is None else PRESETS[preset]
    design = replace(
        base,
        methods=base.methods if methods is None else as_methods(methods),
        measures=base.measures if measures is None else tuple(m.name for m in chosen(measures)),
        scale=base.scale if scale is None else scale,
        max_rows=None if max_rows is None else check_count("max_rows (--max-rows)", max_rows, 4),
        compare_separable=bool(compare_separable),
        subspace_sizes=_checked_sizes(subspace_sizes),
        seed=_whole(random_state),
    )
    check_choice("scale", design.scale, SCALES)
    for method in design.methods.values():
        if isinstance(method, str):
            described(method)
    if design.subspace_sizes and not design.has_groups:
        raise InputError(
            "subspace_sizes (--subspace-sizes) shows how the paper's groups move, so the methods "
            "must include tree, bagging and subspace."
        )
    if len(design.all_methods) < len(design.methods) + len(design.subspace_sizes):
        raise InputError("A method has the label of one of the subspace sizes. Rename it.")
    return design


def _checked_sizes(sizes: Iterable[float] | float) -> tuple[float, ...]:
    what = "Each of subspace_sizes (--subspace-sizes)"
    given = sizes if isinstance(sizes, Iterable) else [sizes]
    return tuple(sorted({check_number(what, size, 0.001, 1) for size in given}))


def _whole(random_state: Seed) -> int:
    """A number that can go into a key, and draws the same halves for every method."""
    return cast(int, seed_sequence(random_state).entropy)
