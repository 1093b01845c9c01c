"""Installs textgauge as its users do, into clean environments outside the checkout, and uses it.

Usage: python scripts/check_install.py [wheel] [sdist] [git] [extras] [--dist FOLDER]

It needs only the standard library. The environments are of the Python that runs it.
"""

import argparse
import os
import subprocess
import sys
import tarfile
import tempfile
import venv
import zipfile
from pathlib import Path

from uses import EXTRA_USES, ROOT, declared_extras

LARGEST_BASE = 300_000_000
CHECKS = ("wheel", "sdist", "git", "extras")
_BUILT = (".pyc", ".so", ".pyd")
_LICENCES = ("LICENSE", "WORDNET-LICENSE")


class Environment:
    """A new virtual environment. Its commands run in its own folder, with a cache of their own."""

    def __init__(self, folder: Path, *, on_top_of: "Environment | None" = None) -> None:
        self.folder = folder
        self.programs = folder / ("Scripts" if os.name == "nt" else "bin")
        venv.create(folder, with_pip=on_top_of is None, symlinks=os.name != "nt")
        self.packages = next(folder.rglob("site-packages"))
        if on_top_of is not None:
            (self.packages / "base.pth").write_text(str(on_top_of.packages), encoding="utf-8")

    def run(self, program: str | Path, *arguments: str | Path) -> str:
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        variables["TEXTGAUGE_CACHE"] = str(self.folder / "cache")
        command = [self.programs / program, *arguments]
        done = subprocess.run(
            command, cwd=self.folder, env=variables, capture_output=True, encoding="utf-8"
        )
        if done.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def install(self, *arguments: str | Path) -> None:
        constraints = ROOT / "constraints.txt"
        self.run("python", "-m", "pip", "install", "--constraint", constraints, *arguments)

    def size(self) -> int:
        files = (path for path in self.folder.rglob("*") if not path.is_dir())
        return sum(path.lstat().st_size for path in files)


def build(scratch: Path) -> Path:
    """The wheel is built from the sdist, so a file that the sdist lacks fails here."""
    tools = Environment(scratch / "tools")
    tools.install("--no-compile", "build")
    tools.run("python", "-m", "build", "--outdir", scratch / "dist", ROOT)
    return scratch / "dist"


def check_contents(wheel: Path, sdist: Path) -> None:
    sources = {
        path.relative_to(ROOT / "src").as_posix()
        for path in (ROOT / "src/textgauge").rglob("*")
        if path.is_file() and path.suffix not in _BUILT
    }
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if not name.endswith("/")}
    with tarfile.open(sdist) as archive:
        packed = archive.getnames()
    metadata = {name for name in names if ".dist-info/" in name}
    extension = {name for name in names - sources if name.startswith("textgauge/_native.")}
    faults = {
        "The wheel lacks": (sources | {"textgauge/py.typed"}) - names,
        "The wheel lacks the licence": set(_LICENCES) - {Path(name).name for name in metadata},
        "The wheel should not hold": names - sources - metadata - extension,
        "The sdist should not hold": {name for name in packed if name.endswith(_BUILT)},
    }
    for fault, files in faults.items():
        if files:
            sys.exit(f"{fault}: {', '.join(sorted(files))}")
    print(f"{wheel.name}: {len(names)} files, {wheel.stat().st_size / 1e6:.1f} MB")


def check_base(name: str, source: str | Path, scratch: Path) -> Environment:
    environment = Environment(scratch / name)
    environment.install(source)
    size = environment.size()
    if size > LARGEST_BASE:
        sys.exit(f"The base install takes {size / 1e6:.0f} MB, over {LARGEST_BASE / 1e6:.0f} MB.")
    if (environment.packages / "torch").exists():
        sys.exit("The base install holds PyTorch.")
    environment.run("textgauge", "demo", "--output", "demo.html")
    if "<svg" not in (environment.folder / "demo.html").read_text(encoding="utf-8"):
        sys.exit("The demo's report has no plots.")
    print(f"{name}: {size / 1e6:.0f} MB of {LARGEST_BASE / 1e6:.0f} MB, and the demo runs")
    return environment


def check_extra(extra: str, base: Environment, scratch: Path) -> None:
    """The environment sees the base install and no other extra, and gets what a message advises."""
    if extra not in EXTRA_USES:
        sys.exit(f"The extra {extra} has no check. Add one to EXTRA_USES in scripts/uses.py.")
    environment = Environment(scratch / f"with-{extra}", on_top_of=base)
    environment.install("--no-compile", f"textgauge[{extra}]")
    if extra == "parse":
        environment.run(ROOT / "scripts/install_parser_model.sh", environment.programs / "python")
    environment.run("python", ROOT / "scripts/uses.py", extra)
    print(f"{extra}: works alone, and adds {environment.size() / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checks", nargs="+", choices=CHECKS)
    parser.add_argument("--dist", type=Path, help="a folder with the sdist and wheel, if built")
    parser.add_argument("--extra", action="append", help="check only this one; repeat for more")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory(prefix="textgauge-") as name:
        scratch = Path(name)
        if "git" in options.checks:  # the last commit, without the changes since
            check_base("git", f"git+{ROOT.as_uri()}", scratch)
        if options.checks == ["git"]:
            return
        dist = (options.dist or build(scratch)).resolve()
        (wheel,), (sdist,) = dist.glob("*.whl"), dist.glob("*.tar.gz")
        check_contents(wheel, sdist)
        if "sdist" in options.checks:
            check_base("sdist", sdist, scratch)
        if {"wheel", "extras"}.isdisjoint(options.checks):
            return
        base = check_base("wheel", wheel, scratch)
        print(base.run("python", ROOT / "scripts/check_without_extras.py"), end="")
        if "extras" in options.checks:
            for extra in options.extra or declared_extras():
                check_extra(extra, base, scratch)


if __name__ == "__main__":
    main()
