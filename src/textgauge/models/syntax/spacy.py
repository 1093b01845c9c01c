"""Parses from a spaCy pipeline."""

import importlib.util
import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Final, Self

from textgauge.errors import InputError, import_extra, install_command, module_command, quoted
from textgauge.io.files import digest, read_bytes
from textgauge.io.resources import note, place
from textgauge.models.checkpoints import Stamp, stamp
from textgauge.models.syntax.spacy_labels import to_universal
from textgauge.models.syntax.trees import ROOT, Parse, Word
from textgauge.text.encodable import REPLACEMENT, encodable

_PIECE: Final = 5000  # characters that are parsed at once, which bounds the memory
_BATCH: Final = 64_000  # and those of a batch of up to 64 pieces


@dataclass(frozen=True)
class SpacyParser:
    folder: Path
    revision: str

    @classmethod
    def at(cls, name: str) -> Self:
        folder = _folder(name)
        files = sorted(file for file in folder.rglob("*") if file.is_file())
        note(name, "model", folder, files)
        return cls(folder, _digest(tuple(map(stamp, files))))

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        pipeline = self._pipeline
        # English pipelines have labels of their own; the others were trained on UD.
        convert = "pobj" in pipeline.get_pipe("parser").labels
        pieces = [(piece, i) for i, text in enumerate(texts) for piece in _pieces(text)]
        places = [(m.start() for m in re.finditer(r"\S", text)) for text in texts]
        found: list[list[Word]] = [[] for _ in texts]
        size = _BATCH // max([_BATCH // 64, *(len(piece) for piece, _ in pieces)])
        for document, i in pipeline.pipe(pieces, as_tuples=True, batch_size=size):
            words = [_word(token, places[i]) for token in document]
            first = len(found[i])
            found[i] += (
                word if word.head == ROOT or not first else replace(word, head=first + word.head)
                for word in (to_universal(words) if convert else words)
            )
        return [Parse(tuple(words)) for words in found]

    @cached_property
    def _pipeline(self) -> Any:
        spacy = _spacy()
        try:
            pipeline = spacy.load(self.folder, exclude=["ner", "senter"])
        except (OSError, ValueError, ImportError, KeyError) as error:
            raise InputError(
                f"spaCy could not load the pipeline in {self.folder} ({quoted(str(error), 200)}). "
                f"Install it again with: {module_command('spacy', 'download', 'NAME')}"
            ) from error
        labels = pipeline.get_pipe("parser").labels if pipeline.has_pipe("parser") else ()
        if "nsubj" not in labels or not any("lemma" in name for name in pipeline.pipe_names):
            raise InputError(
                f"The spaCy pipeline in {self.folder} gives no lemmas, or no dependencies in "
                "English or universal labels. Use en_core_web_sm, or a .conllu file of parses."
            )
        return pipeline


def _spacy() -> Any:
    return import_extra("spacy", extra="parse", purpose="A metric that parses text")


def _folder(name: str) -> Path:
    """Found without importing the pipeline's package, so that a signature can run no code."""
    if os.path.isfile(Path(place(name), "config.cfg")):  # noqa: PTH113 (no error for a long name)
        return Path(place(name)).resolve()
    if not name.isidentifier():
        raise InputError(
            f"There is no spaCy pipeline at {quoted(name, 200)}. Give its folder, the name of an "
            "installed one such as en_core_web_sm, the folder of a parser that `textgauge train` "
            "wrote, or a file whose name ends in .conllu."
        )
    spec = importlib.util.find_spec(name)
    for package in (spec and spec.submodule_search_locations) or ():
        if (Path(package) / "meta.json").is_file():
            version = json.loads(read_bytes(Path(package) / "meta.json")).get("version")
            if (folder := Path(package) / f"{name}-{version}").is_dir():
                return folder
    extra = "" if importlib.util.find_spec("spacy") else f"{install_command('parse')} && "
    raise InputError(
        f"The spaCy pipeline {name} is not installed. Install it with: {extra}"
        + module_command("spacy", "download", name)
    )


@cache
def _digest(stamps: tuple[Stamp, ...]) -> str:
    return digest("".join(digest(read_bytes(file)) for file, *_ in stamps).encode())


def _pieces(text: str) -> Iterator[str]:
    """The text with single spaces, as spaCy takes others for words. Long ones part at a stop."""
    text, start = encodable(" ".join(text.split())).replace("\0", REPLACEMENT), 0
    while len(text) - start > _PIECE:
        limit = start + _PIECE
        stop = max(text.rfind(mark, start, limit) for mark in (". ", "? ", "! "))
        end = stop + 2 if stop >= 0 else text.rfind(" ", start, limit) + 1 or limit
        if piece := text[start:end].strip():
            yield piece
        start = end
    yield text[start:].strip()


def _word(token: Any, places: Iterator[int]) -> Word:
    """`places` gives the offset of each further character that is not a space."""
    own = [next(places) for character in token.text if character != " "]
    head = ROOT if token.head.i == token.i else token.head.i
    plural = "Plur" in token.morph.get("Number")
    lemma, relation = token.lemma_ or token.text, token.dep_.lower()
    return Word(token.text, lemma, token.pos_, head, relation, own[0], own[-1] + 1, plural)
