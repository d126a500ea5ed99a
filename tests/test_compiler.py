"""The lean compiler, against Python running the same functions."""

from itertools import product

import numba
import numpy as np
import pytest

from woodgrain._kernels.jit import entry, subroutine

PLACES = range(-7, 8)  # beyond both ends of each array here


def test_items_are_read_and_written_where_numpy_has_them():
    def move(cube, flags, i, j, k):
        cube[i, j, k] = cube[j, k][i] + cube[k][i, j] + cube[np.uint8(1), np.int32(i), -1]
        flags[k] = flags[i] != flags[j]

    kernel = entry(move)
    ours, theirs = ([np.arange(60).reshape(3, 4, 5), np.arange(3) > 1] for _ in range(2))
    for place in product(range(-3, 3), repeat=3):
        kernel(*ours, *place)
        move(*theirs, *place)
        assert all(map(np.array_equal, ours, theirs))


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray])
def test_slices_have_numpys_ends_shape_and_strides(layout):
    @subroutine
    def describe(view):
        total = 0.0
        for value in view.flat:
            total = 2 * total + value
        return len(view), view.size, view.strides[0] * (len(view) > 1), view.itemsize, total

    def views(table, a, b):
        return (
            describe(table[a:b]),
            describe(table[-2, a:b]),
            describe(table[1][a:]),
            describe(table[2, :b]),
            describe(table[1][a:b:2]),
            describe(table[a:b, 1]),
        )

    kernel, table = entry(views), layout(np.arange(20.0).reshape(4, 5))
    found = [kernel(table, *ends) for ends in product(PLACES, repeat=2)]
    describe = getattr(describe, "py_func", describe)
    assert found == [views(table, *ends) for ends in product(PLACES, repeat=2)]


def test_ranges_count_as_pythons_do():
    def visit(a, b):
        total = 0
        either = range(a, b) if a < b else range(a, b, -2)
        for i in range(a, b):
            for j in range(i):
                total = (3 * total + j) % 1009
        for i in range(a, b, -1):
            total = (3 * total + i) % 1009
        for i in either:
            total = (3 * total + i) % 1009
        return total

    kernel = entry(visit)
    assert all(kernel(*ends) == visit(*ends) for ends in product(PLACES, repeat=2))


@subroutine
def _factorial(n):
    return n * _factorial(n - 1) if n > 1 else 1


@subroutine
def _rare_python(values):
    def shifted(i):
        return values[i] + values[0]

    if len(values) < 2:
        raise ValueError("too few")
    values[:1] = 2.0
    print(values[1])
    return shifted(1) + _factorial(4)


@subroutine
def _between(values):
    return _rare_python(values)


@pytest.mark.parametrize("compile", [entry, numba.njit])
def test_a_subroutine_may_nest_recurse_print_and_raise_under_any_caller(compile, capsys):
    kernel = compile(lambda values: _between(values))
    assert kernel(np.ones(2)) == 27
    assert capsys.readouterr().out == "1.0\n"
    with pytest.raises(ValueError, match="too few"):
        kernel(np.ones(1))


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")
def test_numba_is_left_as_it_was_even_after_a_failure():
    with pytest.raises(numba.TypingError):
        entry(lambda values: _between(values) + "text")(np.ones(2))
    assert "get_call_type" not in vars(numba.types.Function)


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")
def test_bounds_are_checked_on_request(monkeypatch):
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)
    with pytest.raises(IndexError):
        entry(lambda values, i: values[i])(np.ones(4)[:2], 2)
