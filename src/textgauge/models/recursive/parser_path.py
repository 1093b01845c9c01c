"""How a tree network's folder names the parser of its training."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Final

from textgauge.io.files import AnyPath
from textgauge.io.resources import place
from textgauge.models.folder import ModelFolder

_FROM_MODEL: Final = "parser_from_model"


def parser_entries(parser: str, folder: AnyPath) -> dict[str, str]:
    """For the config. A relative path is also kept as the way there from the model's folder, which
    holds from any working folder, and after the two have moved together."""
    entries = {"parser": parser}
    if not Path(parser).is_absolute() and os.path.exists(parser):  # noqa: PTH110 (any name is safe)
        with suppress(ValueError):  # on Windows, no way leads from one drive to another
            way = os.path.relpath(Path(parser).absolute(), Path(folder).resolve())
            entries[_FROM_MODEL] = Path(way).as_posix()
    return entries


def parser_of(model: ModelFolder) -> str:
    """The parser in its place beside the model, or else by the name that training was given."""
    if way := model.config.get(_FROM_MODEL):
        beside = Path(model.name, str(way)).as_posix()  # the same name on a cluster's workers
        if Path(place(beside)).exists():
            return beside
    return str(model.config["parser"])
