"""Every reader, with the files that fuzzing starts from. A reader returns or raises InputError."""

import gzip
import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import textgauge as tg
from fuzz import archives, seeds
from textgauge._native import Scheme
from textgauge.io.baselines import read_baseline
from textgauge.io.cache import cached
from textgauge.io.content import read_text
from textgauge.io.inputs import Inputs, read_inputs, read_references
from textgauge.io.labelled import Reading, read_examples
from textgauge.io.ratings import read_sheet
from textgauge.io.synonyms import read_synonyms
from textgauge.io.tables import read_table
from textgauge.io.treebanks import formalism_of, parse_treebank, write_parsed
from textgauge.io.vector_files import open_vectors
from textgauge.metrics import registry
from textgauge.metrics.fitted_counts import parse_counts
from textgauge.metrics.overlap.meteor15.paraphrases import Paraphrases
from textgauge.metrics.semantic.frame_files import supplied_frames
from textgauge.metrics.semantic.scene_notation import read_graph
from textgauge.models.folder import open_model, revision_of
from textgauge.models.syntax.conllu import ConlluParser
from textgauge.study.design.file import load_study
from textgauge.study.loading import load_ratings
from textgauge.text.ptb import Ptb
from textgauge.text.tokenizer import Tokenizer
from textgauge.training.bleurt.pair_files import read_pairs


@dataclass(frozen=True)
class Target:
    #: The name of the file that `read` is given, since its ending may decide the format.
    file: str
    read: Callable[[str], object]
    seeds: Sequence[bytes]
    #: Makes the file from the input, so that a change gets past a checksum or compression.
    pack: Callable[[bytes], bytes] = bytes

    def run(self, content: bytes, folder: Path) -> None:
        """`folder` is empty, and also serves as the cache."""
        path = folder / self.file
        path.write_bytes(self.pack(content))
        with mock.patch.dict(os.environ, TEXTGAUGE_CACHE=str(folder)):
            self.read(str(path))


def _text(path: str) -> str:
    """Any string that Python could be given, lone surrogates too."""
    return Path(path).read_bytes().decode("utf-8", "surrogateescape")


def _outputs(path: str) -> object:
    return read_inputs(Inputs(hypotheses=(path,)))


def _references(path: str) -> object:
    return read_references(Inputs(references=(path,)))


def _specs(path: str) -> None:
    for metric in registry.resolve(_text(path)).values():
        assert tg.metric(metric.signature).signature == metric.signature


def _treebank(path: str) -> None:
    formalism = formalism_of("", path)
    found = parse_treebank(read_text(path), path, formalism)
    again = parse_treebank("".join(map(write_parsed, found)), path, formalism)
    assert [parsed.words for parsed in again] == [parsed.words for parsed in found]


def _counts(path: str) -> None:
    content = Path(path).read_bytes()
    counts = parse_counts(content, path, "cider" if b"cider" in content else "parent")
    (counts + counts).save(path)


def _signed(content: bytes) -> bytes:
    """A manifest with the revision that its content should have."""
    try:
        found = json.loads(content)
        found["revision"] = revision_of(found["kind"], found["config"], found["files"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return content
    return json.dumps(found).encode()


def _model(path: str) -> None:
    Path(path).with_name("weights.safetensors").write_bytes(seeds.WEIGHTS)
    open_model(Path(path).parent).arrays()


def _cache_entry(path: str) -> None:
    parts = cached(Path(path).name, lambda: seeds.CACHED_PARTS).parts
    assert list(map(bytes, parts)) == seeds.CACHED_PARTS


def _tokens(path: str) -> None:
    for scheme in Scheme:
        for changed in (False, True):
            assert all(Tokenizer(scheme, lowercase=changed, stem=changed)(_text(path)))


def _labelled(path: str) -> object:
    return read_examples(path, Reading(), [])


def _ratings(path: str) -> object:
    return load_ratings([path])


TARGETS = {
    "text": Target("a.txt", _outputs, seeds.TEXT),
    "json": Target("a.json", _outputs, seeds.JSON),
    "jsonl": Target("a.jsonl", _outputs, seeds.JSON_LINES),
    "csv": Target("a.csv", _outputs, seeds.CSV),
    "xml": Target("a.xml", _references, seeds.XML),
    "sgml": Target("a.sgm", _references, seeds.SGML),
    "workbook": Target("a.xlsx", _outputs, seeds.WORKBOOKS, archives.pack),
    "table": Target("a", lambda path: read_table(_text(path), path), seeds.TABLES),
    "spec": Target("a", _specs, seeds.SPECS),
    "conllu": Target("a.conllu", _treebank, seeds.CONLLU),
    "parses": Target("a.conllu", lambda path: ConlluParser.at(path).parse([""]), seeds.CONLLU),
    "brackets": Target("a.mrg", _treebank, seeds.BRACKETS),
    "labelled": Target("a", _labelled, seeds.LABELLED),
    "vectors": Target("a", lambda path: open_vectors(path).look_up(["cat", "é"]), seeds.VECTORS),
    "counts": Target("a", _counts, seeds.COUNTS),
    "run": Target("a.tg", lambda path: tg.load(path).to_dict(), seeds.RUNS, archives.pack),
    "run-archive": Target("a.tg", tg.load, list(map(archives.pack, seeds.RUNS))),
    "cache": Target("a", _cache_entry, seeds.CACHE_ENTRIES),
    "manifest": Target("model.json", _model, seeds.MANIFESTS, _signed),
    "study": Target("a.toml", load_study, seeds.STUDIES),
    "database": Target("a.db", _ratings, seeds.DATABASES),
    "ratings-csv": Target("a.csv", _ratings, seeds.RATING_TABLES),
    "ratings-jsonl": Target("a.jsonl", _ratings, seeds.RATED_RECORDS),
    "ratings-file": Target("a.json", _ratings, seeds.RATING_FILES),
    "sheet": Target("a.csv", lambda path: read_sheet(path, ["a", "b"], "x"), seeds.SHEETS),
    "pairs": Target("a.jsonl", lambda path: read_pairs([path]), seeds.PAIRS),
    "graph": Target("a", lambda path: read_graph(_text(path)), seeds.GRAPHS),
    "frames": Target("a", lambda path: supplied_frames(path, [""]), seeds.FRAMES),
    "synonyms": Target("a", read_synonyms, seeds.SYNONYMS),
    "baseline": Target("a", lambda path: read_baseline(path, 1, 1), seeds.BASELINES),
    "paraphrases": Target(
        "a.gz", lambda path: Paraphrases(Path(path), "0"), seeds.PARAPHRASES, gzip.compress
    ),
    "ptb": Target("a", lambda path: Tokenizer(Ptb())(_text(path)), seeds.SENTENCES),
    "tokenizers": Target("a", _tokens, seeds.SENTENCES),
}
