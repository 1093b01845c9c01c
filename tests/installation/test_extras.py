"""What a base install does, with other packages hidden. `make check-install` does it for real."""

import re
import runpy
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
HIDING = """
import runpy, sys
from importlib.machinery import PathFinder

script, *hidden = sys.argv[1:]

class Hiding(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return None if name in hidden else super().find_spec(name, path, target)

sys.meta_path[sys.meta_path.index(PathFinder)] = Hiding
sys.path.insert(0, script.rpartition("/")[0])
runpy.run_path(script, run_name="__main__")
"""


def with_dependencies(requirements):
    for requirement in map(Requirement, requirements):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            yield canonicalize_name(requirement.name)
            yield from with_dependencies(metadata.requires(requirement.name) or ())


def test_every_command_and_metric_works_or_names_its_extra(tmp_path):
    base = {"textgauge", *with_dependencies(PROJECT["dependencies"])}
    hidden = [
        module
        for module, owners in metadata.packages_distributions().items()
        if base.isdisjoint(map(canonicalize_name, owners))
    ]
    assert {"torch", "matplotlib"} <= set(hidden)
    script = (ROOT / "scripts/check_without_extras.py").as_posix()
    command = [sys.executable, "-c", HIDING, script, *hidden]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_every_extra_has_a_check_a_place_in_all_and_a_line_in_the_manual():
    uses = runpy.run_path(str(ROOT / "scripts/uses.py"))
    extras = set(uses["declared_extras"]())
    assert set(uses["EXTRA_USES"]) == extras
    assert Requirement(*PROJECT["optional-dependencies"]["all"]).extras == extras
    page = (ROOT / "docs/installation.md").read_text(encoding="utf-8")
    assert extras <= set(re.findall(r"^\| `(\w+)`", page, re.MULTILINE))


def test_messages_name_only_extras_that_exist():
    sources = (path.read_text(encoding="utf-8") for path in (ROOT / "src").rglob("*.py"))
    named = re.findall(
        r'(?:import_extra\([^()]*extra=|install_command\()["\'](\w+)', "".join(sources)
    )
    assert {"neural", "meteor15"} <= set(named) <= set(PROJECT["optional-dependencies"])
