"""Parses a file with a trained parser, and scores the result if the file has trees of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Final

from textgauge.engine.progress import progress_bar
from textgauge.errors import InputError, counted, listed
from textgauge.io.conllu import Row, Sentence, parse_conllu
from textgauge.io.content import decode, read_content, shown
from textgauge.io.lines import split_lines
from textgauge.io.treebanks import Parsed, formalism_of, parse_treebank, write_parsed
from textgauge.models.parsers.loading import load_parser
from textgauge.models.parsers.scoring import closest, score_parses, unlabelled
from textgauge.models.parsers.texts import split_text
from textgauge.models.parsers.trained import Ranked, TrainedParser, sentence_mark
from textgauge.results import JSON_FORMAT, Column, Purpose, Table
from textgauge.run.notices import announce

_TREEBANKS: Final = {"dependency": "conllu", "constituency": "trees"}
_AT_ONCE: Final = 2000
_RANK: Final = "# rank = "
_SCORE: Final = "# score = "


@dataclass(frozen=True, eq=False)
class Parses:
    parser: TrainedParser
    #: For each sentence, its line in the input and its trees. An empty line has none.
    sentences: list[tuple[int, Ranked]]
    #: Whether lists of trees were asked for.
    ranked: bool
    scores: list[dict[str, Any]] | None
    warnings: list[str]

    def written(self) -> Iterator[str]:
        """As CoNLL-U, or as a bracketed tree on each line."""
        for _, own in self.sentences:
            for rank, (score, tree) in enumerate(own, start=1):
                if self.ranked and isinstance(tree, Sentence):
                    notes = (f"{_RANK}{rank}", f"{_SCORE}{score:.4f}")
                    yield write_parsed(replace(tree, comments=(*tree.comments, *notes)))
                else:
                    yield (f"{score:.4f}\t" if self.ranked else "") + write_parsed(tree)
            if self.parser.formalism == "constituency" and (self.ranked or not own):
                yield "\n"

    def to_dict(self) -> dict[str, Any]:
        parser = self.parser
        about = {"model": parser.name, "revision": parser.revision, "formalism": parser.formalism}
        sentences = [
            {"line": line, "parses": [{"score": score, **_plain(tree)} for score, tree in own]}
            for line, own in self.sentences
        ]
        found = {"scores": self.scores, "warnings": self.warnings, "sentences": sentences}
        return {"format": JSON_FORMAT, **about, **found}

    def tables(self, purpose: Purpose) -> Sequence[Table]:
        assert self.scores is not None
        columns = [Column(name, 2) for name in self.scores[0]]
        return [Table(columns, [list(row.values()) for row in self.scores])]


def parse_file(
    model: str,
    path: str,
    *,
    input: str,
    encoding: str | None,
    k_best: int | None,
    score: bool,
    threads: int | None,
) -> Parses:
    name, warnings = shown(path), list[str]()
    text = decode(read_content(path), name, encoding, warnings)
    parser = load_parser(model)
    if guessed := input == "auto":
        input = _TREEBANKS.get(formalism_of(text, name) or "", "text")
    if score and input != _TREEBANKS[parser.formalism]:
        raise InputError(
            f"--score needs gold trees of the parser's own kind, and {name} was read as {input}. "
            f"Give a file that is read as {_TREEBANKS[parser.formalism]}."
        )
    try:
        given = _read(text, name, input, parser, score)
    except InputError as error:
        if guessed and input != "text" and not score:
            raise InputError(f"{error} If the file is plain text, give --input text.") from error
        raise
    full = [one for one in given if one.words]
    if score and not full:
        raise InputError(f"{name} has no sentences to score. Give a treebank.")
    if empty := [one.line for one in given if not one.words]:
        warnings.append(f"{name} has {counted(len(empty), 'line')} with no words: {listed(empty)}.")
    lists: list[Ranked] = []
    with progress_bar("Parsing", len(full)) as advance:
        for start in range(0, len(full), _AT_ONCE):
            part = [one.words for one in full[start : start + _AT_ONCE]]
            lists += parser.candidates(part, k_best, warnings, threads)
            advance(len(part))
    scores = _scores(parser, full, lists, k_best is not None, warnings) if score else None
    found = iter(lists)
    sentences = [(one.line, _restored(one, next(found)) if one.words else []) for one in given]
    return Parses(parser, sentences, k_best is not None, scores, announce(warnings))


def _read(text: str, name: str, input: str, parser: TrainedParser, gold: bool) -> list[Parsed]:
    if input == "conllu":
        return list(parse_conllu(text, name, trees=gold))
    if input == "trees":
        return parse_treebank(text, name, "constituency")
    found: list[Parsed] = []
    for line, own in enumerate(split_lines(text, name), start=1):
        if input == "words" or not own.strip():
            sentences = [
                Sentence(tuple(Row(str(i), w) for i, w in enumerate(own.split(), start=1)))
            ]
        else:
            sentences = split_text(own, parser.tokenizer, whole=input == "sentences")
        for number, one in enumerate(sentences, start=1):
            found.append(
                Sentence(one.rows, (f"# sent_id = {line}-{number}", *one.comments), (line,))
            )
    return found


def _restored(given: Parsed, ranked: Ranked) -> Ranked:
    """With the comments and multiword tokens of the input, but not an earlier list's scores."""
    if not isinstance(given, Sentence):
        return ranked
    if any(line.startswith(_RANK) for line in given.comments):
        kept = (line for line in given.comments if not line.startswith((_RANK, _SCORE)))
        given = replace(given, comments=tuple(kept))
    return [(s, given.annotated(own) if isinstance(own, Sentence) else own) for s, own in ranked]


def _scores(
    parser: TrainedParser, gold: list[Parsed], lists: list[Ranked], oracle: bool, notes: list[str]
) -> list[dict[str, Any]]:
    if met := sum(sentence_mark(one.words) in parser.seen for one in gold):
        notes.append(
            f"The parser was trained on {met:,} of the {counted(len(gold), 'sentence')}. On this "
            "overlap it is more accurate than it would be on new text."
        )
    notes += unlabelled(gold)
    chosen = {"first": [own[0][1] for own in lists]}
    if oracle:
        chosen["oracle"] = list(map(closest, gold, lists))
    return [
        {"trees": name, "sentences": len(gold), **score_parses(gold, found)}
        for name, found in chosen.items()
    ]


def _plain(tree: Parsed) -> dict[str, Any]:
    if not isinstance(tree, Sentence):
        spans = [{"label": n.label, "start": n.start, "end": n.end} for n in tree.nodes]
        return {"words": tree.words, "tree": write_parsed(tree).strip(), "nodes": spans}
    words = [row._asdict() | {"id": int(row.id), "head": int(row.head)} for row in tree.nodes]
    return {"words": words, "conllu": write_parsed(tree)}
