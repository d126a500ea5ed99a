"""The downloader, against a server on loopback that holds generated files in the real forms."""

import hashlib
import io
import json
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from woodgrain.cli.app import app

UCI, OPENML = "/static/public/", "/api/v1/json/data/"
SHAPES = {  # rows, columns, classes
    "abalone": (4177, 8, 28),
    "car": (1728, 6, 4),
    "german": (1000, 24, 2),
    "kr-vs-kp": (3196, 36, 2),
    "letter": (20000, 16, 26),
    "lrs": (531, 93, 10),
    "nursery": (12960, 8, 5),
    "pima": (768, 8, 2),
    "segmentation": (2310, 19, 7),
    "splice": (3190, 60, 3),
    "tic-tac-toe": (958, 9, 2),
    "vehicle": (846, 18, 4),
    "wdbc": (569, 30, 2),
    "yeast": (1484, 8, 10),
}


def generated(name):
    rows, columns, classes = SHAPES[name]
    cells = np.random.default_rng(rows).integers(4, size=(rows, columns))
    cells = np.array(list("ACGT"))[cells] if name == "splice" else cells.astype(str)
    return [(list(row), str(i % classes)) for i, row in enumerate(cells)]


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, lines in members.items():
            archive.writestr(name, "\n".join(lines) + "\n\n")
    return stream.getvalue()


def openml(number, kinds, rows):
    heading = [f"@attribute 'a {j}' {kind}" for j, kind in enumerate(kinds)]
    lines = ["% remarks", "@relation r", *heading, "@data", *map(",".join, rows), "%"]
    content, path = "\n".join(lines).encode(), f"/data/v1/download/{number + 1000}/set.arff"
    about = {
        "url": f"https://openml.invalid{path}",
        "md5_checksum": hashlib.md5(content).hexdigest(),
    }
    return {
        f"{OPENML}{number}": json.dumps({"data_set_description": about}).encode(),
        path: content,
    }


def published():
    def last(name):
        return [",".join([*x, y]) for x, y in generated(name)]

    def first(name):
        return [",".join([y, *x]) for x, y in generated(name)]

    def nominal(values):
        return "{" + ",".join(map(str, values)) + "}"

    preamble = [";;; -*- Mode:Common-Lisp; Base:10 -*-", "", ",".join(["NAME"] * 19), ""]
    archives = {
        "1/abalone": {"abalone.data": last("abalone")},
        "19/car+evaluation": {"car.data": last("car"), "car.names": ["about"]},
        "144/statlog+german+credit+data": {
            "german.data-numeric": [f"   {line.replace(',', '   ')} " for line in last("german")]
        },
        "22/chess+king+rook+vs+king+pawn": {"kr-vs-kp.data": last("kr-vs-kp")},
        "59/letter+recognition": {"letter-recognition.data": first("letter")},
        "76/nursery": {"nursery.data": last("nursery")},
        "50/image+segmentation": {
            "segmentation.data": preamble + first("segmentation")[:210],
            "segmentation.test": preamble + first("segmentation")[210:],
        },
        "69/molecular+biology+splice+junction+gene+sequences": {
            "splice.data": [f"{y},    A-DONOR-1,      {''.join(x)}" for x, y in generated("splice")]
        },
        "101/tic+tac+toe+endgame": {"tic-tac-toe.data": last("tic-tac-toe")},
        "17/breast+cancer+wisconsin+diagnostic": {
            "wdbc.data": [f"842302,{line}" for line in first("wdbc")]
        },
        "110/yeast": {"yeast.data": [f"A_YEAST  {s.replace(',', '  ')}" for s in last("yeast")]},
    }
    files = {f"{UCI}{name}.zip": zipped(members) for name, members in archives.items()}
    for number, name in ((37, "pima"), (54, "vehicle")):
        _, columns, classes = SHAPES[name]
        kinds = ["real"] * columns + [nominal(range(classes))]
        files |= openml(number, kinds, [[*x, y] for x, y in generated(name)])
    spectra = [["1-2", str(int(y) * 10 + 3), *["7"] * 8, *x] for x, y in generated("lrs")]
    return files | openml(313, ["{1-2}", nominal(range(100)), *["numeric"] * 101], spectra)


@pytest.fixture(scope="module")
def originals():
    return published()


@pytest.fixture
def server(originals, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked.append(self.path)
            content = self.server.files.get(self.path)
            self.send_response(404 if content is None else 200)
            self.end_headers()
            self.wfile.write(content or b"")

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.files, running.asked = dict(originals), []
        threading.Thread(target=running.serve_forever, args=[0.02], daemon=True).start()
        yield running
        running.shutdown()


def download(server, root):
    flags = ["--cache", str(root / "cache"), "--mirror", f"http://127.0.0.1:{server.server_port}"]
    return CliRunner().invoke(app, ["download", str(root / "sets"), *flags])


def test_every_form_becomes_the_same_plain_table_and_is_cached(server, tmp_path):
    assert download(server, tmp_path).exit_code == 0
    for name in SHAPES:
        table = pd.read_csv(tmp_path / "sets" / f"{name}.csv", dtype={"class": str})
        cells, labels = zip(*generated(name), strict=True)
        assert table.pop("class").tolist() == list(labels), name
        assert (table.to_numpy() == np.array(cells).astype(table.to_numpy().dtype)).all(), name
    asked = len(server.asked)
    assert download(server, tmp_path).exit_code == 0
    assert len(server.asked) == asked == 17


def test_each_fault_is_named_and_neither_stops_the_rest_nor_stays_in_the_cache(
    server, originals, tmp_path
):
    short = [",".join([*x, y]) for x, y in generated("car")][1:]
    server.files[f"{UCI}19/car+evaluation.zip"] = zipped({"car.data": short})
    one_class = [",".join([*x, "won"]) for x, _ in generated("kr-vs-kp")]
    server.files[f"{UCI}22/chess+king+rook+vs+king+pawn.zip"] = zipped({"kr-vs-kp.data": one_class})
    server.files[f"{UCI}110/yeast.zip"] = b"<html>Back soon</html>"
    server.files["/data/v1/download/1037/set.arff"] += b"\n% changed"
    del server.files[f"{OPENML}54"]

    result = download(server, tmp_path)
    assert result.exit_code == 2
    for words in ("Got 9 of the 14", "1,727 rows", "and 1 classes", "not a zip", "MD5", "404"):
        assert words in result.stderr
    written = {path.stem for path in (tmp_path / "sets").iterdir()}
    assert set(SHAPES) - written == {"car", "kr-vs-kp", "yeast", "pima", "vehicle"}

    server.files.update(originals)
    assert download(server, tmp_path).exit_code == 0


def test_a_different_file_of_the_same_name_is_kept(server, tmp_path):
    (tmp_path / "sets").mkdir()
    (tmp_path / "sets" / "car.csv").write_text("mine")
    result = download(server, tmp_path)
    assert result.exit_code == 2 and "exists and differs" in result.stderr
    assert (tmp_path / "sets" / "car.csv").read_text() == "mine"


def test_a_missing_extra_is_named(server, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pooch", None)
    result = download(server, tmp_path)
    assert result.exit_code == 2 and '".[download]"' in result.stderr
    assert not server.asked and not (tmp_path / "sets").exists()
