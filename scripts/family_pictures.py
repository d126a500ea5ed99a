"""Draw the pictures of docs/family.md.

python scripts/family_pictures.py docs/images
"""

import argparse
import io
from pathlib import Path

from PIL import Image  # Matplotlib depends on it

from woodgrain.registry import METHODS
from woodgrain.report.figures import drawing
from woodgrain.report.formats import percent
from woodgrain.report.lab.figures import draw_errors, draw_partition
from woodgrain.research.lab.consistency import consistency

FAMILY = [name for name, method in METHODS.items() if method.home.startswith("classic.")]
OTHER_CUTS = ["stoller-tree:cuts=linear", "stoller-tree:cuts=ball", "stoller-tree:cuts=simplex"]
LESSONS = {
    "gaussians": ["histogram", "median-tree"],
    "rings": ["linear", "median-tree"],
    "band": ["stoller-tree:stop=no-gain", "rectangle-tree"],
    "diagonal": ["subsampled-forest:n_estimators=1", "subsampled-forest"],
}


def partitions(path: Path) -> None:
    after = FAMILY.index("stoller-tree") + 1
    methods = [*FAMILY[:after], *OTHER_CUTS, *FAMILY[after:]]
    methods.remove("logistic")  # it is not in the survey
    lab = consistency(methods, "rings", sizes=[1000], repeats=1, noise=0.1)
    with drawing(9, 10.4) as figure:
        for axes, method in zip(figure.subplots(5, 5).flat, methods, strict=True):
            draw_partition(axes, lab._pictures[method][0], points=False)
            error = percent(lab.curve(method)["error"].iloc[0])
            axes.set_title(f"{method}\n{error}", fontsize=8.5)
        save(figure, path)


def lessons(path: Path) -> None:
    with drawing(9, 7.4) as figure:
        for axes, name in zip(figure.subplots(2, 2).flat, LESSONS, strict=True):
            lab = consistency(LESSONS[name], name, sizes=[100, 1000, 10_000, 100_000])
            print(lab, end="\n\n")
            draw_errors(axes, lab)
            axes.set_title(name)
            axes.legend(loc="upper left", bbox_to_anchor=(-0.05, -0.22), ncols=2, columnspacing=1)
        save(figure, path)


def save(figure, path: Path) -> None:
    """As a PNG of few colours, which keeps the repository small."""
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=130, facecolor="white", transparent=False)
    Image.open(stream).convert("RGB").quantize(64, Image.Quantize.FASTOCTREE).save(
        path, optimize=True
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    partitions(folder / "family.png")
    lessons(folder / "consistency.png")
