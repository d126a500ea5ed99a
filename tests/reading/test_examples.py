import pytest

from woodgrain import InputError, read_table


@pytest.mark.parametrize(
    ("name", "shape", "classes"),
    [
        ("iris", (150, 4), 3),
        ("wine", (178, 13), 3),
        ("breast-cancer", (569, 30), 2),
        ("digits", (1797, 64), 10),
        ("tic-tac-toe", (958, 9), 2),
        ("loans", (5000, 6), 2),
        ("new-loans", (2000, 6), 2),
        ("rings", (600, 2), 2),
    ],
)
def test_each_example(name, shape, classes):
    table = read_table(f"demo:{name}")
    assert (table.X.shape, table.y.nunique(), table.notes) == (shape, classes, ())


def test_the_example_with_a_numeric_target():
    table = read_table("demo:rents")
    assert [dtype.kind for dtype in table.X.dtypes] == ["M", "O", "f", "f"]
    assert (table.y.name, table.y.dtype, table.notes) == ("rent", float, ())


def test_x_wins_626_of_the_endgames():
    assert (read_table("demo:tic-tac-toe").y == "positive").sum() == 626


def test_a_wrong_name_gets_the_right_one():
    with pytest.raises(InputError, match="Did you mean 'demo:iris'"):
        read_table("demo:irs")
    with pytest.raises(InputError, match="Did you mean demo:iris"):
        read_table("iris")
