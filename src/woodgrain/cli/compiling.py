"""Compile kernels ahead of need, by running them on a tiny table.

Numba compiles on one core, whatever the threads. So on a first run a second process compiles into
the shared cache what the command will need later, while the command reads its table and compiles
what it needs first.
"""

import gc
import os
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np

from woodgrain._base.progress import listening, tracked

_GROWING_COMMANDS = ("analyze", "advise", "compare", "fit", "warmup")


@contextmanager
def compiling_beside(command: str, n_jobs: Any) -> Iterator[None]:
    """Use a second core while `command` runs, if it may and the trees are not yet compiled."""
    with ExitStack() as stack:
        if command in _GROWING_COMMANDS and _grower_is_uncached() and _has_two(n_jobs):
            with suppress(OSError):
                stack.callback(stack.enter_context(_second_process(command)).kill)
        yield


def _second_process(command: str) -> "subprocess.Popen[bytes]":
    """It need not report a failure: the command then compiles the same kernel, and shows why."""
    arguments, silent = [sys.executable, "-P", "-m", __name__, command], subprocess.DEVNULL
    return subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=silent, stderr=silent)


def _has_two(n_jobs: Any) -> bool:
    from woodgrain._base.threads import thread_count

    return min(thread_count(n_jobs), thread_count(-1)) > 1


def _grower_is_uncached() -> bool:
    from woodgrain._kernels.disk_cache import awaits_compiling
    from woodgrain._kernels.trees.grower import grow_trees

    return awaits_compiling(grow_trees)


def compile_for(command: str) -> None:
    """Compile what `command` needs after its first split rules, in about the order of its need.

    The rest is left to the command. Once it has caught up, both would compile the same kernels.
    """
    import woodgrain as wg
    from woodgrain._kernels.trees.dispatch import pointers
    from woodgrain._kernels.trees.ho_rule import ho_rule
    from woodgrain._kernels.trees.structures import NODE, Forest
    from woodgrain.tree.growing import Dataset, Recipe, grow, tree_seeds
    from woodgrain.tree.trees import Trees

    X, y = _table(1)
    plain, starts = np.zeros(1, np.uint32), np.array([[0, 0, 0], [1, 0, 0]], np.int64)
    leaf = Trees(Forest(starts, np.zeros(1, NODE), np.ones((1, 2)), plain, np.ones(1)))
    grow(Dataset(X, y, np.ones(len(y)), 2, np.ones(1), plain, plain), Recipe(()), tree_seeds(0, 1))
    leaf.predict(X)
    if command in ("analyze", "warmup"):  # these grow forests first, and measure next
        wg.measure(*_table(2))
    else:
        leaf.predict(X[:1])
    pointers([ho_rule])


def compile_everything() -> None:
    """Run every method and measure once."""
    import woodgrain as wg
    from woodgrain._kernels.disk_cache import NotKeptWarning
    from woodgrain._kernels.trees.column_rule import category_rule
    from woodgrain._kernels.trees.dispatch import pointers
    from woodgrain.complexity.catalogue.entry import MOST_ROWS_FOR_TRIANGLES
    from woodgrain.registry import BY_TASK
    from woodgrain.tree.rules import FOR_CLASSES
    from woodgrain.tree.trees import MOST_DENSE_CLASSES

    X, y = _table(2)
    number, many = X[:, 0] + y, np.arange(len(y)) % (MOST_DENSE_CLASSES + 1)
    forest = partial(wg.ObliqueForestClassifier, 2)
    fits = [
        *((wg.make_classifier(name, random_state=0), y) for name in BY_TASK["classification"]),
        *((wg.make_regressor(name, random_state=0), number) for name in BY_TASK["regression"]),
        *((forest(rules=rule), y) for rule in FOR_CLASSES),
        (forest(), many),
    ]
    steps: list[Callable[[], object]] = [partial(_use, model, X, target) for model, target in fits]
    steps.append(partial(pointers, [category_rule]))
    steps += [partial(wg.measure, X, target, measures="all") for target in (y, number)]
    steps += [partial(wg.hardness, X, target) for target in (y, number)]
    steps += [partial(_explain, forest(rules=rule), X, y) for rule in ("column", "canonical")]
    steps.append(_serve)
    large = _table(2, MOST_ROWS_FOR_TRIANGLES + 3)[0]  # whose triangles are sampled, not counted
    steps.append(partial(wg.measure, large, np.arange(len(large)) > 1, measures="ClsCoef"))
    with warnings.catch_warnings(action="ignore"):  # the others would be about the tiny table
        warnings.filterwarnings("error", category=NotKeptWarning)
        for step in tracked("Compiling", steps, len(steps)):
            with listening():
                step()


def _use(model: Any, X: Any, target: Any) -> None:
    model.fit(X, target).predict(X)
    model.predict(X[:1])


def _serve() -> None:
    """Read a booster's stored trees, and encode and walk a large batch."""
    import woodgrain as wg
    from woodgrain.data.steps import Sum, Sums
    from woodgrain.tree.binned import binned_trees, set_votes
    from woodgrain.tree.stored import dump_trees, read_trees

    X, y = _table(2)
    model = wg.BoostedForestRegressor(max_iter=2, directions=False).fit(X, y)
    trees = read_trees(dump_trees(model._trees), 2, 0)
    Sums.of([Sum((0, 1), *np.ones((3, 2)))]).encode_batch(X, np.arange(1), X)
    binned = binned_trees(trees.arrays, trees.values, trees.output_of_tree)
    assert binned is not None
    set_votes(binned, X, np.zeros((len(X), 1)))


def _explain(model: Any, X: Any, target: Any) -> None:
    import woodgrain as wg

    wg.contributions(model.fit(X, target), X[:1])


def _table(width: int, rows: int = 100) -> tuple[Any, Any]:
    X = np.random.default_rng(0).normal(size=(rows, width))
    return X, (np.sin(4 * X[:, 0]) > 0).astype(np.int64)


def _end_with_the_command() -> None:
    """However the command ends, even by a signal, that closes this process's input."""
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_command, daemon=True).start()
    gc.disable()  # the process is short-lived, and collecting would slow its imports by a fifth
    compile_for(sys.argv[1])
