"""Saved runs: a ZIP archive of JSON and NumPy arrays. docs/runs.md describes the format."""

import codecs
import json
import math
import os
import tokenize
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Final

import numpy as np

from textgauge import spool
from textgauge._version import __version__
from textgauge.corpus import COLUMNS, Corpus
from textgauge.errors import InputError, quoted
from textgauge.io.content import MOST_UNPACKING
from textgauge.io.files import AnyPath, replacing, unreadable
from textgauge.io.json_stream import JsonStream
from textgauge.io.json_writing import Long, json_pieces
from textgauge.io.run_files import MANIFEST
from textgauge.io.warning_kinds import kind_names, of_kind
from textgauge.metrics import registry
from textgauge.metrics.base import Array, Metric
from textgauge.run.scored import Found, Scored
from textgauge.run.scores import segment_blocks
from textgauge.spill import Growing, column_sums, row_blocks
from textgauge.spool import NoRoomError, Spooled, frozen, like
from textgauge.validation import build_corpus

FORMAT: Final = 1

# Statistics that are mostly zeros shrink several hundred times, so only a large file is suspect.
_MOST_BYTES = 16 << 30
_READ_AT_ONCE = 1 << 20
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),  # of the archive
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError),  # of what it holds
    *(SyntaxError, tokenize.TokenError),  # of an array's header, which NumPy reads as Python
)


def save(scored: Scored, path: AnyPath) -> None:
    manifest = {
        "format": FORMAT,
        "written_by": f"textgauge {__version__}",
        "metrics": {key: metric.signature for key, metric in scored.metrics.items()},
        "warnings": scored.warnings,
        "corpora": len(scored.corpora),
        "scores": {
            system: {key: {"score": s.score, "details": s.details} for key, s in own.items()}
            for system, own in scored.scores.items()
        },
    }
    with (
        replacing(path) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1, default=_plain))
        for c, corpus in enumerate(scored.corpora):
            _write_corpus(archive, f"{c}/corpus.json", corpus)
            for m, key in enumerate(scored.metrics):
                scores = [scored.scores[system][key] for system in corpus.systems]
                shape = len(scores), *scores[0].statistics.shape
                rows = (block for score in scores for block in row_blocks(score.statistics))
                _write_array(archive, f"{c}/statistics-{m}.npy", shape, rows)
                segments = (block for score in scores for block in segment_blocks(score))
                _write_array(archive, f"{c}/segments-{m}.npy", shape[:2], segments)


def _write_corpus(archive: zipfile.ZipFile, name: str, corpus: Corpus) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    with archive.open(name, "w", force_zip64=True) as member:
        for piece in json_pieces(_fields(corpus), encode, None):
            # A lone surrogate has no UTF-8, and the escape that stands in for it is also JSON's.
            member.write(piece.encode("utf-8", "backslashreplace"))


def _write_array(
    archive: zipfile.ZipFile, name: str, shape: tuple[int, ...], blocks: Iterable[Array]
) -> None:
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    with archive.open(name, "w", force_zip64=True) as member:
        np.lib.format.write_array_header_1_0(member, header)
        for block in blocks:
            member.write(block.astype("<f8", copy=False).tobytes())


def load(path: AnyPath, *, spooled: bool = False) -> Scored:
    """With `spooled`, the texts of a large run stay on disk, as in `read_inputs`."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"A run cannot be loaded from {quoted(path)}. Give the path of its file.")
    name = os.fspath(path)
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            most = max(_MOST_BYTES, MOST_UNPACKING * os.fstat(file.fileno()).st_size)
            if sum(member.file_size for member in archive.infolist()) > most:
                raise _Unsupported(f"unpacks to over {_MOST_BYTES >> 30} GB. Score it in parts.")
            return _read(archive, spooled)
    except _Unsupported as error:
        raise InputError(f"{name} {error}") from None
    except NoRoomError:
        raise
    except (*_DAMAGE, OSError) as error:
        raise InputError(
            f"{name} is damaged, or is not a saved run ({quoted(str(error), 100)}). Restore it "
            "from a copy, or make it again with `textgauge score -o`."
        ) from error


class _Unsupported(Exception):
    """A sound run that this installation cannot open."""


def _read(archive: zipfile.ZipFile, spooled: bool) -> Scored:
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["format"] != FORMAT:
        if not manifest["format"] > FORMAT:
            raise ValueError(f"there is no format {manifest['format']}")
        raise _Unsupported(
            f"is a run of format {manifest['format']}, from a newer textgauge; this one reads "
            f"format {FORMAT}. Upgrade textgauge."
        )
    metrics = {key: _metric(signature) for key, signature in manifest["metrics"].items()}
    corpora = [
        _corpus(_read_fields(archive, f"{c}/corpus.json", spooled))
        for c in range(manifest["corpora"])
    ]
    if (
        not metrics
        or not corpora
        or [s for c in corpora for s in c.systems] != [*manifest["scores"]]
    ):
        raise ValueError("its scores do not match its systems")

    found: dict[str, dict[str, Found]] = {system: {} for system in manifest["scores"]}
    segments = {}
    for c, corpus in enumerate(corpora):
        for m, (key, metric) in enumerate(metrics.items()):
            statistics = _arrays(archive, f"{c}/statistics-{m}.npy", corpus, dimensions=3)
            stored = _arrays(archive, f"{c}/segments-{m}.npy", corpus, dimensions=2)
            for system, rows, values in zip(corpus.systems, statistics, stored, strict=True):
                entry = manifest["scores"][system][key]
                found[system][key] = float(entry["score"]), dict(entry["details"]), rows
                segments[system, key] = values[:, 0]
                _check_score(metric, found[system][key])
    warnings = [str(text) for text in manifest["warnings"]]
    return Scored.of(corpora, metrics, found, warnings, segments)


def _read_fields(archive: zipfile.ZipFile, name: str, spooled: bool) -> Any:
    if not spooled or archive.getinfo(name).file_size <= spool.IN_MEMORY:
        return json.loads(archive.read(name))

    def columns(stream: JsonStream) -> Any:
        if stream.ahead() == "{":
            return {key: columns(stream) for key in stream.keys()}  # noqa: SIM118
        return Spooled(stream.items()) if stream.ahead() == "[" else stream.value()

    with archive.open(name) as member:
        blocks = iter(partial(member.read, _READ_AT_ONCE), b"")
        stream = JsonStream(codecs.iterdecode(blocks, "utf-8"), name)
        fields = columns(stream)
        if stream.ahead():  # reading to the end also has the checksum checked
            raise ValueError(f"{name} goes on after its end")
    return fields


def _metric(signature: str) -> Metric:
    try:
        return registry.metric(signature)
    except InputError as error:
        raise _Unsupported(
            f"holds a metric that this installation cannot rebuild. {error} Upgrade textgauge, or "
            "install the package that provides it."
        ) from None


def _check_score(metric: Metric, found: Found) -> None:
    if metric.not_additive or metric.signed_version is not None:
        return
    score, _, rows = found
    again = float(metric.from_totals(column_sums(rows)))
    if not math.isclose(again, score, rel_tol=1e-6, abs_tol=1e-9) and score == score:
        raise ValueError(f"its {metric.name} score does not follow from its statistics")


def _arrays(archive: zipfile.ZipFile, name: str, corpus: Corpus, dimensions: int) -> list[Array]:
    """A segments x k array for each system."""
    with archive.open(name) as member:
        np.lib.format.read_magic(member)
        shape, in_columns, kind = np.lib.format.read_array_header_1_0(member)
        fits = len(shape) == dimensions and shape[:2] == (len(corpus.systems), len(corpus))
        size = archive.getinfo(name).file_size - member.tell()
        if not fits or in_columns or kind != "<f8" or size != 8 * math.prod(shape):
            raise ValueError(f"{name} does not fit its corpus")
        width = math.prod(shape[2:])
        step = max(1, _READ_AT_ONCE // 8 // max(1, width))
        rows = Growing(len(corpus.systems) * len(corpus))
        for start in range(0, rows.segments, step):
            count = min(step, rows.segments - start)
            rows.add(np.frombuffer(member.read(8 * width * count), "<f8").reshape(1, count, width))
    return np.split(rows.whole()[0], len(corpus.systems))


def _plain(value: Any) -> Any:
    """For the details of a metric that leaves NumPy's types in them."""
    return value.tolist()


def _fields(corpus: Corpus) -> dict[str, object]:
    def long(column: Any) -> Any:
        if isinstance(column, Mapping):
            return {name: long(own) for name, own in column.items()}
        return None if column is None else Long(column)

    names = ("systems", "references", *COLUMNS, "unit_labels", "tags", "ratings", "outside_scores")
    fields = {name: long(getattr(corpus, name)) for name in names}
    notes = {"warnings": corpus.warnings, "warning_kinds": kind_names(corpus.warnings)}
    return fields | {"lower_is_better": corpus.lower_is_better} | notes


def _corpus(fields: Mapping[str, Any]) -> Corpus:
    # Earlier runs lack these.
    fields = {"unit_weights": None, "unit_labels": None, "lower_is_better": (), **fields}
    kinds = fields.get("warning_kinds") or [None] * len(fields["warnings"])
    columns = {name: fields[name] for name in (*COLUMNS, "unit_labels", "tags")}
    corpus = build_corpus(fields["systems"], fields["references"], **columns)

    def by_system(name: str, read: Any) -> dict[str, dict[str, Any]]:
        result = {
            system: {key: frozen(like(column, map(read, column))) for key, column in own.items()}
            for system, own in fields[name].items()
        }
        if any(len(column) != len(corpus) for own in result.values() for column in own.values()):
            raise ValueError(f"its {name} do not fit its corpus")
        return result

    return replace(
        corpus,
        ratings=by_system("ratings", lambda raters: tuple(map(float, raters))),
        outside_scores=by_system("outside_scores", float),
        lower_is_better=tuple(map(str, fields["lower_is_better"])),
        warnings=tuple(of_kind(*own) for own in zip(kinds, fields["warnings"], strict=True)),
    )
