"""One training job, from the check of its destination to the finished model."""

import json
import logging
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final

from textgauge._version import __version__
from textgauge.errors import InputError, listed
from textgauge.io.files import AnyPath, replacing
from textgauge.models import seen as seen_rows
from textgauge.models.folder import WEIGHTS, Arrays
from textgauge.models.folder_writing import check_destination, save_model
from textgauge.run.notices import announce
from textgauge.training.result import Trained
from textgauge.training.settings import Settings

_JOB: Final = "job.json"
_LOCK: Final = "lock"
_VERSION: Final = 1


def _log(line: str) -> None:
    logging.getLogger("textgauge").info("%s", line)


@dataclass(frozen=True)
class Destination:
    """Where the model goes. Making one refuses a folder that could not be written."""

    folder: AnyPath
    overwrite: bool = False
    #: Whether to discard the checkpoints of an unfinished job.
    restart: bool = False
    #: Takes each line of progress.
    report: Callable[[str], None] = _log

    def __post_init__(self) -> None:
        check_destination(self.folder, overwrite=self.overwrite)


@dataclass(eq=False)
class Session:
    kind: str
    destination: Destination
    settings: Settings
    data: Mapping[str, Any]
    #: Whatever is put here is still there when the same job resumes, and goes when it is done.
    workspace: Path
    warnings: list[str]
    #: What the loop noted, by stage.
    stages: dict[str, Any] = field(default_factory=dict)
    done: bool = False

    def warn(self, *warnings: str) -> None:
        self.warnings += announce(text for text in warnings if text not in self.warnings)

    def finish(
        self,
        config: Mapping[str, Any],
        weights: Arrays | None,
        results: Sequence[Mapping[str, Any]],
        *,
        notes: Sequence[str] = (),
        seen: Iterable[int] | None = None,
        write: Callable[[Path], object] | None = None,
        card: Mapping[str, Any] | None = None,
    ) -> Trained:
        """Write the model.

        `results` are the rows of a table of held-out figures, and `notes` go under it. `seen`
        marks the rows that were trained on, `write` adds files, and `card` adds to the card.
        """
        arrays = {} if weights is None else {WEIGHTS: weights}
        if seen is not None:
            arrays[seen_rows.SEEN] = {"rows": seen_rows.as_array(seen)}
        described = {
            "textgauge": __version__,
            "data": self.data,
            "settings": self.settings.recipe(),
            "results": results,
            "notes": notes,
            **(card or {}),
            "warnings": self.warnings,
            "stages": self.stages,
        }
        model = save_model(
            self.destination.folder,
            self.kind,
            config,
            card=described,
            arrays=arrays,
            write=write,
            overwrite=self.destination.overwrite,
        )
        self.done = True
        return Trained(model.name, model.kind, model.revision, model.card)


@contextmanager
def session(
    kind: str,
    destination: Destination,
    settings: Settings,
    data: Mapping[str, Any],
    announced: Sequence[str] = (),
) -> Iterator[Session]:
    """Starts a job, or resumes the same one.

    `data` describes, as JSON, all that the result depends on besides the settings: it must hold a
    digest of the examples, and the revision of any model or vectors that training starts from.
    `announced` are warnings that the user has had already.
    """
    from filelock import FileLock, Timeout

    target = Path(destination.folder).resolve()
    workspace = target.with_name(f"{target.name}.partial")
    job = {"version": _VERSION, "kind": kind, "textgauge": __version__}
    job |= settings.recipe() | {f"data ({key})": value for key, value in data.items()}
    if os.path.lexists(workspace) and not (
        workspace.is_dir() and ((workspace / _JOB).is_file() or not _work_in(workspace))
    ):
        raise InputError(
            f"Training keeps its checkpoints in {workspace}, and something else is there. Move "
            "it, or choose another folder for the model."
        )
    workspace.mkdir(parents=True, exist_ok=True)
    lock = FileLock(workspace / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another process is training {os.fspath(destination.folder)}. Wait for it, or choose "
            "another folder."
        ) from None
    current = Session(kind, destination, settings, data, workspace, list(announced))
    try:
        _claim(workspace, json.loads(json.dumps(job)), destination.restart)
        yield current
    except KeyboardInterrupt:
        if _work_in(workspace):
            destination.report(f"The same command resumes from the checkpoint in {workspace}.")
        raise
    finally:
        spent = current.done or not _work_in(workspace)
        if spent:
            _clear(workspace)
            (workspace / _JOB).unlink(missing_ok=True)
        lock.release()
        if spent:
            shutil.rmtree(workspace, ignore_errors=True)


def _claim(workspace: Path, job: dict[str, Any], restart: bool) -> None:
    if restart:
        _clear(workspace)
    if not _work_in(workspace):
        with replacing(workspace / _JOB) as scratch:
            scratch.write_text(json.dumps(job, indent=2), encoding="ascii")
        return
    before: dict[str, Any] = {}
    with suppress(ValueError, TypeError):
        before = dict(json.loads((workspace / _JOB).read_bytes()))
    if changed := [key for key in job | before if job.get(key) != before.get(key)]:
        shown = [
            key if key.startswith("data") else f"{key} (was {json.dumps(before.get(key))})"
            for key in changed
        ]
        reason = f"differs from this one in {listed(shown)}" if before else f"has a damaged {_JOB}"
        raise InputError(
            f"The unfinished training in {workspace} {reason}. Repeat its command to resume it, "
            "or discard it with --restart (restart=True in Python)."
        )


def _work_in(workspace: Path) -> list[Path]:
    """A hidden file is one that was being written when the job was killed."""
    entries = (path for path in workspace.iterdir() if not path.name.startswith("."))
    return [path for path in entries if path.name not in (_JOB, _LOCK)]


def _clear(workspace: Path) -> None:
    for path in _work_in(workspace):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
