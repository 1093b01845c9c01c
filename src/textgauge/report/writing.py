"""A report's files."""

from dataclasses import dataclass
from pathlib import Path

from textgauge.errors import InputError
from textgauge.io.files import AnyPath, check_writable, replacing
from textgauge.report import sample
from textgauge.report.content import Content
from textgauge.report.pictures import require_matplotlib


@dataclass(frozen=True)
class Targets:
    """Where the files go. It refuses at once what could not be written after the work."""

    page: AnyPath
    plots: AnyPath | None = None
    sample: AnyPath | None = None

    def __post_init__(self) -> None:
        check_writable(self.page)
        if Path(self.page).suffix.lower() not in (".html", ".htm"):
            raise InputError(f"Cannot write the report to {self.page}. End the name in .html.")
        if self.sample is not None:
            check_writable(self.sample)
            if Path(self.sample).suffix.lower() not in sample.WRITERS:
                endings = " or ".join(sample.WRITERS)
                raise InputError(
                    f"Cannot write the sample to {self.sample}. End the name in {endings}."
                )
        if self.plots is not None:
            require_matplotlib()
            folder = Path(self.plots)
            if folder.exists() and not folder.is_dir():
                raise InputError(f"Cannot put plots in {folder}: it is a file. Name a folder.")
            check_writable(folder / "leaderboard" if folder.exists() else folder)


def write(content: Content, targets: Targets) -> tuple[list[Path], list[str]]:
    """Gives the files of the plots, and any warnings about them."""
    from textgauge.report.page.render import render

    _save(render(content), targets.page)
    if targets.sample is not None:
        _save(sample.WRITERS[Path(targets.sample).suffix.lower()](content), targets.sample)
    if targets.plots is None:
        return [], []
    from textgauge.report.plots.figures import save_figures

    Path(targets.plots).mkdir(exist_ok=True)
    return save_figures(content, Path(targets.plots))


def _save(text: str, path: AnyPath) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode())
