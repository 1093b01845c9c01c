"""Saved runs: a ZIP archive of JSON and NumPy arrays. docs/runs.md describes the format."""

import io
import json
import math
import os
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Final

import numpy as np

from textgauge._version import __version__
from textgauge.corpus import COLUMNS, Corpus
from textgauge.errors import InputError, quoted
from textgauge.io.files import AnyPath, replacing, unreadable
from textgauge.io.run_files import MANIFEST
from textgauge.metrics import registry
from textgauge.metrics.base import Array, Metric
from textgauge.run.scored import Found, Scored
from textgauge.validation import build_corpus

FORMAT: Final = 1

# Statistics that are mostly zeros shrink several hundred times, so only a large file is suspect.
_MOST_BYTES = 16 << 30
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),  # of the archive
    *(ValueError, LookupError, TypeError, AttributeError, OverflowError),  # of what it holds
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
            archive.writestr(f"{c}/corpus.json", _json_bytes(_fields(corpus)))
            for m, key in enumerate(scored.metrics):
                scores = [scored.scores[system][key] for system in corpus.systems]
                arrays = {
                    "statistics": np.stack([score.statistics for score in scores]),
                    "segments": np.array([score.segments for score in scores]),
                }
                for kind, array in arrays.items():
                    with archive.open(f"{c}/{kind}-{m}.npy", "w", force_zip64=True) as member:
                        np.save(member, np.ascontiguousarray(array, dtype="<f8"))


def load(path: AnyPath) -> Scored:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"A run cannot be loaded from {quoted(path)}. Give the path of its file.")
    name = os.fspath(path)
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise _Unsupported(f"unpacks to over {_MOST_BYTES >> 30} GB. Score it in parts.")
            return _read(archive)
    except _Unsupported as error:
        raise InputError(f"{name} {error}") from None
    except (*_DAMAGE, OSError) as error:
        raise InputError(
            f"{name} is damaged, or is not a saved run ({quoted(str(error), 100)}). Restore it "
            "from a copy, or make it again with `textgauge score -o`."
        ) from error


class _Unsupported(Exception):
    """A sound run that this installation cannot open."""


def _read(archive: zipfile.ZipFile) -> Scored:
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
        _corpus(json.loads(archive.read(f"{c}/corpus.json"))) for c in range(manifest["corpora"])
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
            statistics = _array(archive, f"{c}/statistics-{m}.npy", corpus, dimensions=3)
            stored = _array(archive, f"{c}/segments-{m}.npy", corpus, dimensions=2)
            for system, rows, values in zip(corpus.systems, statistics, stored, strict=True):
                entry = manifest["scores"][system][key]
                found[system][key] = float(entry["score"]), dict(entry["details"]), rows
                segments[system, key] = values
                _check_score(metric, found[system][key])
    scored = Scored.of(corpora, metrics, found, [str(text) for text in manifest["warnings"]])
    for (system, key), values in segments.items():
        # As they were reported, whatever a later version of the metric would make of the rows.
        vars(scored.scores[system][key])["segments"] = values.tolist()
    return scored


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
    again = float(metric.from_totals(rows.sum(axis=0)))
    if not math.isclose(again, score, rel_tol=1e-6, abs_tol=1e-9) and score == score:
        raise ValueError(f"its {metric.name} score does not follow from its statistics")


def _array(archive: zipfile.ZipFile, name: str, corpus: Corpus, dimensions: int) -> Array:
    content = archive.read(name)
    header = io.BytesIO(content[:4096])
    np.lib.format.read_magic(header)
    shape, in_columns, kind = np.lib.format.read_array_header_1_0(header)
    fits = len(shape) == dimensions and shape[:2] == (len(corpus.systems), len(corpus))
    if not fits or in_columns or kind != "<f8":
        raise ValueError(f"{name} does not fit its corpus")
    return np.frombuffer(content, "<f8", offset=header.tell()).reshape(shape)


def _plain(value: Any) -> Any:
    """For the details of a metric that leaves NumPy's types in them."""
    return value.tolist()


def _json_bytes(value: object) -> bytes:
    # A lone surrogate has no UTF-8, and the escape that stands in for it is also JSON's.
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace")


def _fields(corpus: Corpus) -> dict[str, object]:
    return {
        "systems": dict(corpus.systems),
        "references": list(corpus.references) if corpus.references else None,
        **{name: getattr(corpus, name) for name in COLUMNS},
        "unit_labels": dict(corpus.unit_labels),
        "tags": dict(corpus.tags),
        "ratings": {system: dict(own) for system, own in corpus.ratings.items()},
        "outside_scores": {system: dict(own) for system, own in corpus.outside_scores.items()},
        "warnings": corpus.warnings,
    }


def _corpus(fields: Mapping[str, Any]) -> Corpus:
    fields = {"unit_weights": None, "unit_labels": None, **fields}  # earlier runs lack them
    columns = {name: fields[name] for name in (*COLUMNS, "unit_labels", "tags")}
    corpus = build_corpus(fields["systems"], fields["references"], **columns)

    def by_system(name: str, read: Any) -> dict[str, dict[str, Any]]:
        result = {
            system: {key: tuple(map(read, column)) for key, column in own.items()}
            for system, own in fields[name].items()
        }
        if any(len(column) != len(corpus) for own in result.values() for column in own.values()):
            raise ValueError(f"its {name} do not fit its corpus")
        return result

    return replace(
        corpus,
        ratings=by_system("ratings", lambda raters: tuple(map(float, raters))),
        outside_scores=by_system("outside_scores", float),
        warnings=tuple(map(str, fields["warnings"])),
    )
