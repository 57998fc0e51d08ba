"""Print the project's requirements for pip, each pinned to its lowest allowed version."""

import sys
import tomllib
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
for group in (project["dependencies"], *project["optional-dependencies"].values()):
    for requirement in group:
        if requirement.startswith("torch>=") and find_spec("torch"):
            print(f"Keeping torch {version('torch')}, for {requirement}.", file=sys.stderr)
        elif not requirement.startswith(project["name"]):
            print(requirement.replace(">=", "=="))
