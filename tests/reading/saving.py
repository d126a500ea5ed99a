"""One table, and the many ways in which people save it."""

import bz2
import gzip
import io
import lzma
import zipfile
from itertools import zip_longest
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from woodgrain.data.matching import Matcher
from woodgrain.data.schema import Schema
from woodgrain.serving.chunks import chunks_for


def plants(rows=60, seed=0):
    """Decimals, whole numbers, a gap, a category with a gap, and letters beyond ASCII."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "größe": random.normal(3, 4, rows).round(2),
            "mass": (random.random(rows) * 5000).round(1),
            "seeds": random.integers(0, 90, rows),
            "soil": random.choice(["clay", "dry sand", "lœss"], rows),
            "kind": random.choice(["élm", "oak", "ash"], rows),
        }
    )
    frame.loc[4, "mass"] = frame.loc[7, "soil"] = np.nan
    return frame


def csv(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n", **options})


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def arff(frame, sparse=False, keel=False):
    lines = ["% A remark", "", "@relation plants"]
    for name, column in frame.items():
        kind = "integer [0, 5000]" if keel else "NUMERIC"
        if column.dtype.kind not in "if":
            kind = "{" + ", ".join(map(repr, sorted(set(column.dropna())))) + "}"
        lines.append(f"@attribute\t'{name}' {kind}")
    if keel:
        lines += [f"@inputs {', '.join(frame.columns[:-1])}", f"@outputs {frame.columns[-1]}"]
    lines.append("@DATA")
    for row in frame.to_numpy(object).tolist():
        cells = [("<null>" if keel else "?") if pd.isna(cell) else repr(cell) for cell in row]
        pairs = [f"{place} {cell}" for place, cell in enumerate(cells) if cell != "0"]
        lines.append("{" + ", ".join(pairs) + "}" if sparse else ", ".join(cells))
    return "\n".join(lines) + "\n"


def parquet(frame):
    pytest.importorskip("pyarrow")
    return frame.to_parquet()


def feather(frame):
    frame.to_feather(file := io.BytesIO())
    return file.getvalue()


def json_lines(frame):
    return frame.to_json(orient="records", lines=True, date_format="iso")


def excel(frame, **options):
    pytest.importorskip("openpyxl")
    book = io.BytesIO()
    frame.to_excel(book, **{"index": False, **options})
    return book.getvalue()


def _with_thousands(frame):
    def german(value):
        return f"{value:,}".translate(str.maketrans(",.", ".,"))

    return csv(
        frame.assign(mass=frame["mass"].map(german, na_action="ignore")), sep=";", decimal=","
    )


FORMS = {
    "commas": csv,
    "semicolons": lambda f: csv(f, sep=";"),
    "tabs": lambda f: csv(f, sep="\t"),
    "bars": lambda f: csv(f, sep="|"),
    "runs of spaces": lambda f: csv(f, sep="|", na_rep="?", quoting=2).replace("|", "   "),
    "decimal commas": lambda f: csv(f, sep=";", decimal=","),
    "quoted decimal commas": lambda f: csv(f, decimal=","),
    "points between thousands": _with_thousands,
    "all quoted": lambda f: csv(f, quoting=1),
    "padded": lambda f: csv(f).replace(",", " ,  "),
    "padded and quoted": lambda f: csv(f, quoting=2).replace(",", " , "),
    "trailing separators": lambda f: csv(f).replace("\n", ",\n"),
    "trailing separators below the header": lambda f: (
        csv(f[:0]) + csv(f, header=False).replace("\n", ",\n")
    ),
    "windows line ends": lambda f: csv(f).replace("\n", "\r\n"),
    "old mac line ends": lambda f: csv(f).replace("\n", "\r"),
    "byte-order mark": lambda f: csv(f).encode("utf-8-sig"),
    "windows encoding": lambda f: csv(f, sep=";").encode("cp1252"),
    "utf-16": lambda f: csv(f, sep="\t").encode("utf-16"),
    "title": lambda f: "Plants of the north field, 2024\n\n" + csv(f),
    "title from a spreadsheet": lambda f: "Plants,,,,\n,,,,\nSaved,2024-01-31,,,\n" + csv(f),
    "two rows of header": lambda f: "body,body,,site,\n" + csv(f),
    "remarks": lambda f: "# saved by hand\n# twice\n" + csv(f) + "# the end\n",
    "separator hint": lambda f: "sep=;\n" + csv(f, sep=";"),
    "empty rows": lambda f: csv(f).replace("\n", "\n\n,,,,\n   \n"),
    "totals": lambda f: csv(f) + "Total,1,2,,\n",
    "two files joined": lambda f: csv(f[:20]) + csv(f[20:]),
    "pandas index": lambda f: csv(f, index=True),
    "r row names": lambda f: csv(f, index=True, index_label=False),
    "no header": lambda f: csv(f, header=False),
    "no header under a title": lambda f: "Plants\n" + csv(f, header=False),
    "no header and decimal commas": lambda f: csv(f, header=False, sep=";", decimal=","),
    "gzip": lambda f: gzip.compress(csv(f).encode()),
    "bzip2": lambda f: bz2.compress(csv(f).encode()),
    "xz": lambda f: lzma.compress(csv(f).encode()),
    "zip": lambda f: zipped({"a/t.csv": csv(f), "a/README.txt": "Hello", "__MACOSX/._t.csv": "x"}),
    "arff": arff,
    "sparse arff": lambda f: arff(f, sparse=True),
    "gzipped arff": lambda f: gzip.compress(arff(f).encode()),
    "keel": lambda f: arff(f, keel=True),
    "parquet": parquet,
    "parquet of narrow types": lambda f: parquet(f.astype({"mass": "float32", "soil": "category"})),
    "feather": feather,
    "feather with categories": lambda f: feather(f.astype({"soil": "category"})),
    "json lines": json_lines,
    "json lines from windows": lambda f: json_lines(f).replace("\n", "\r\n").encode("utf-16"),
    "excel": excel,
    "excel away from the corner": lambda f: excel(f, startrow=3, startcol=2),
    "zipped excel": lambda f: zipped({"t.xlsx": excel(f)}),
}


def saved(folder, content, name="table"):
    """With no extension, since the content alone must tell the format."""
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def cells(frame):
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


def said(table, *words):
    return any(all(word in note for word in words) for note in table.notes)


def read_chunks(path, columns, keep=(), *, learnt=(), notation=None, **options):
    """For a model that knows these columns' kinds, and has `learnt` these levels."""
    usual = {"category": ("other",), "unused": ()}
    levels = tuple(own or usual.get(kind) for kind, own in zip_longest(columns.values(), learnt))
    schema = Schema(tuple(columns), tuple(columns.values()), levels, named=True)
    return chunks_for(SimpleNamespace(_matcher=Matcher(schema, notation)), path, keep, **options)


def kinds(frame):
    """The columns' types, as a model knows them."""
    words = {"f": "number", "O": "category", "M": "date", "m": "duration"}
    return {name: words[dtype.kind] for name, dtype in frame.dtypes.items()}
