"""What `auto` stores."""

from typing import Any

import numpy as np

from woodgrain.models.auto.forest import AutoForest
from woodgrain.models.auto.regions import Regions
from woodgrain.models.mixture import Mixture
from woodgrain.store.checks import checked_texts, require
from woodgrain.store.fields import Fields, Stored, form
from woodgrain.store.forms import check_scores, check_weights, positions
from woodgrain.store.models import dump_model, read_model
from woodgrain.tree.base import TreeModel


@form.register
def _auto(model: AutoForest, file: Fields) -> None:
    def read(stored: Stored) -> Any:
        require(stored["method"] != "auto", "it holds itself")
        part = read_model(stored)
        require(part._encoder.names == model._encoder.names, "its parts' columns differ")
        return part

    def by_name(name: str, key: str, read: Any, write: Any) -> Any:
        found = file.field(
            name,
            lambda stored: dict(zip(names, map(read, stored), strict=True)),
            lambda own: write(own.values()),
            key=key,
        )
        return list(found.values())

    names = file.field("members_", checked_texts, list, key="names")
    for member in by_name("members_", "members", read, lambda own: [*map(dump_model, own)]):
        own, whole = (getattr(part, "classes_", ()) for part in (member, model))
        require(np.array_equal(own, whole), "its members' classes differ")
    classes = getattr(model, "n_classes_", 0)
    mixture = file.part("_mixture", Mixture, len(names), max(classes, 1), optional=True)
    require(classes or mixture or len(names) == 1, "its members have no mixture")
    shares = by_name("weights_", "shares", float, lambda own: np.array([*own]))
    require(min(shares) > 0 and abs(sum(shares) - 1) < 1e-9, "its shares do not add up")
    file.field("errors_", lambda stored: {name: float(stored[name]) for name in stored})
    file.field("reasons_", checked_texts)
    if regions := file.field(
        "_regions",
        lambda stored: None if stored is None else Regions(read(stored)),
        lambda own: own and dump_model(own.gate),
        key="gate",
    ):
        require(isinstance(regions.gate, TreeModel), "its regions are no forest")
        positions(regions.gate.classes_, len(names))


@form.register
def _mixture(mixture: Mixture, file: Fields, members: int, outputs: int) -> None:
    check_weights(file.array("coefficients", members))
    check_scores(file.array("bias", outputs, finite=False))
    floors = file.array("floors", members)
    require(outputs == 1 or (floors > 0).all(), "its mixture is impossible")
