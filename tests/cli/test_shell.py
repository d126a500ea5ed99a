"""What surrounds every command: options, output, and each way of ending."""

import io
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

from woodgrain import InputError
from woodgrain._base import progress
from woodgrain._base.files import replacing, write_text
from woodgrain._base.table_writers import write_csv
from woodgrain._base.text import inert, printable
from woodgrain.cli.app import app as program
from woodgrain.cli.command import as_command
from woodgrain.cli.options import LabelledFile, Seed
from woodgrain.cli.output import check_output

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and devices")

PROGRAM = """
import sys
from woodgrain._base.files import replacing
from woodgrain.cli import main
from woodgrain.cli.app import app
from woodgrain.cli.command import as_command
from woodgrain.cli.output import show

def ready():
    print("ready", flush=True)

def work():
{body}

app.command()(as_command(work))
sys.argv[1:] = ["work"]
main()
"""


def started(body, folder, **options):
    """The real entry point, in a process of its own, running `body` as a command."""
    indented = "\n".join(f"    {line}" for line in body.strip().split("\n"))
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    command = [sys.executable, "-c", PROGRAM.format(body=indented)]
    return subprocess.Popen(command, cwd=folder, text=True, **options)


def invoked(function, *arguments):
    app = typer.Typer()
    app.command()(as_command(function))
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_help_lists_the_commands_in_order_and_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "woodgrain", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "numba", "sklearn", "matplotlib"}
    firsts = [line.strip("│| ").partition(" ")[0] for line in done.stdout.splitlines()]
    assert firsts.index("analyze") < firsts.index("fit") < firsts.index("study")


def test_the_reading_flags_reach_the_reader(tmp_path):
    def command(table: LabelledFile, seed: Seed = 0):
        data = table.read()
        print(seed, data.y.name, data.X.to_numpy().tolist())

    (tmp_path / "t").write_text("title\na:1,5:7:5\nb:-9:8:6\n")
    flags = "--separator : --decimal , --no-header --skip-rows 1 --missing -9 --target 1 --seed 4"
    result = invoked(command, tmp_path / "t", *flags.split(), "--drop", "x3", "--categorical", 4)
    assert result.stdout == "4 x1 [[1.5, '5'], [nan, '6']]\n"
    assert "note: Left out 'x3'" in result.stderr


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (InputError("No [red]:smile:\x1b[2J here."), "error: No [red]:smile:\\x1b[2J here.\n"),
        (MemoryError(), "--max-rows"),
        (PermissionError(13, "Permission denied", "x.csv"), "x.csv: Permission denied"),
    ],
    ids=["input", "memory", "system"],
)
def test_a_failure_is_one_message_and_exit_code_2(error, message):
    def command():
        with progress.task("Working", 3):
            raise error

    result = invoked(command)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr and result.stderr.count("\n") == 1


def test_compiling_is_announced_once():
    def command():
        import numba

        print(numba.njit(lambda: 1)() + numba.njit(lambda: 2)())

    result = invoked(command)
    assert result.stdout == "3\n" and result.stderr.count("Compiling") == 1


ENDLESS = {
    "kernel": """
import numba
@numba.njit(nogil=True)
def spin(steps):
    x = 0.5
    for _ in range(steps):
        x = 3.9 * x * (1 - x)
    return x
spin(1)
work = lambda: spin(10**15)
""",
    "solver": """
import numpy as np
from scipy.optimize import linprog
from scipy.sparse import random_array
A = random_array((20000, 20000), density=0.001, rng=0)
work = lambda: linprog(-np.ones(20000), A_ub=A, b_ub=np.ones(20000), method="highs-ds")
""",
}


@posix
@pytest.mark.parametrize("inside", ENDLESS)
def test_ctrl_c_ends_compiled_work_and_keeps_the_old_output(tmp_path, inside):
    (tmp_path / "out").write_text("old")
    body = ENDLESS[inside] + "with replacing('out') as stream:\n    ready()\n    work()"
    # A test run that was started in the background would pass on an ignored SIGINT.
    listen = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with started(body, tmp_path, preexec_fn=listen) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            time.sleep(1)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=20) == 130  # the work itself would take far longer
        finally:
            process.kill()
        assert "Traceback" not in process.stderr.read()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def screen(codes):
    """The lines that a terminal is left with, by the few codes that move about and erase."""
    lines, row = [""], 0
    for piece in re.split(r"(\x1b\[[?\d;]*\w|\r?\n|\r)", codes):
        if piece.endswith("\n"):
            row += 1
            lines += [""] * (row + 1 - len(lines))
        elif piece == "\x1b[1A":
            row -= 1
        elif piece == "\x1b[2K":
            lines[row] = ""
        elif not piece.startswith(("\x1b", "\r")):
            lines[row] += piece
    return list(filter(None, lines))


@posix
def test_ctrl_c_erases_every_bar(tmp_path):
    body = """
import os, signal, time
from woodgrain._base.progress import task
with task("Outer", 3), task("Middle"), task("Inner", 40) as advance:
    advance(7)
    time.sleep(0.6)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(30)
"""
    ours, theirs = os.openpty()
    with started(body, tmp_path, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux ends a terminal's output
            while piece := os.read(ours, 4096):
                shown += piece
    os.close(ours)
    assert process.returncode == 143 and b"Outer" in shown and b"7/40" in shown
    assert screen(shown.decode()) == ["Stopped."]


@pytest.mark.parametrize("command", [[], ["measure"]])
def test_help_gives_a_flag_no_type(command):
    shown = CliRunner().invoke(program, [*command, "--help"]).output
    assert "Show this message" in shown and "bool" not in shown.lower()


@posix
@pytest.mark.parametrize("write", ["print('row')", "show('row')"])
def test_a_closed_pipe_ends_quietly(tmp_path, write):
    with started(f"while True:\n    {write}", tmp_path) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == ""
        assert process.wait() == 141


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_under_standard_output(tmp_path):
    with open("/dev/full", "w") as full, started("print(1)", tmp_path, stdout=full) as process:
        assert process.stderr.read() == "error: Cannot use the output: No space left on device.\n"
        assert process.wait() == 2


@posix
def test_a_write_that_fails_part_way_keeps_the_old_file(tmp_path):
    (tmp_path / "out").write_text("old")
    body = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
with replacing("out") as stream:
    stream.write(bytes(5000))
"""
    with started(body, tmp_path) as process:
        assert process.stderr.read().startswith("error: Cannot write out:")
        assert process.wait() == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@posix
def test_replacing_keeps_links_and_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o600)
    link.symlink_to(real)
    write_text(link, "new")
    assert link.is_symlink() and real.read_text() == "new" and real.stat().st_mode & 0o777 == 0o600


@posix
def test_a_named_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    with replacing(tmp_path / "pipe") as stream:
        stream.write(b"rows")
    assert os.read(reader, 9) == b"rows" and (tmp_path / "pipe").is_fifo()
    os.close(reader)


def test_outputs_are_checked_before_the_work(tmp_path):
    table = tmp_path / "t.csv"
    table.write_text("a")
    os.link(table, tmp_path / "twin.csv")
    check_output(tmp_path / "new.csv", table, "demo:iris", None, kind="table")
    check_output(table, "other.csv", kind="table")
    for path, message in [
        (table, "input"),
        (tmp_path / "twin.csv", "input"),
        (tmp_path / "no" / "x.csv", "no folder"),
        (tmp_path, "is a folder"),
    ]:
        with pytest.raises(InputError, match=message):
            check_output(path, table, kind="table")


@posix
def test_an_input_given_from_the_home_folder_is_no_output(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "t.csv").write_text("a,b")
    with pytest.raises(InputError, match="this command's input"):
        check_output(tmp_path / "t.csv", "~/t.csv", kind="table")


def test_terminal_codes_are_spelled_out():
    assert printable("a\x1b[31m\n\u202eé\x9b") == "a\\x1b[31m\\n\\u202eé\\x9b"


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-1e3*2"])
def test_formulas_are_neutralised(cell):
    assert inert(cell) == "'" + cell


@pytest.mark.parametrize("cell", ["+", "-", "-1", "+1", "-2.5e-3", "-1,5", "a=b", "", -1, None])
def test_real_labels_stay_as_they_are(cell):
    assert inert(cell) == cell


def test_written_csv_is_inert_in_names_cells_and_categories():
    frame = pd.DataFrame(
        {"=n": [-1.5, None], "a": pd.Categorical(["=1+1", "-"]), "b": [-1, "x\r=1"]}
    )
    stream = io.BytesIO()
    write_csv([frame[:1], frame[1:]], stream)
    assert stream.getvalue() == b"'=n,a,b\n-1.5,'=1+1,-1\n,-,\"x\r=1\"\r\n"


def test_csv_keeps_control_codes_except_on_a_terminal():
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    file, terminal = io.BytesIO(), Terminal()
    for stream in (file, terminal):
        write_csv([pd.DataFrame({"a": ["\x1b[2J"]})], stream)
    assert (file.getvalue(), terminal.getvalue()) == (b"a\n\x1b[2J\n", b"a\n\\x1b[2J\n")
