"""Print each dependency that users install, pinned to the oldest release that it allows."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = [needs for name, needs in project["optional-dependencies"].items() if name != "dev"]
for needs in (project["dependencies"], *extras):
    for need in (need for need in needs if ";" not in need):  # bar those for one platform
        name, bound = need.partition(",")[0].split(">=")  # fails if there is no lower bound
        print(f"{name}=={bound}")
