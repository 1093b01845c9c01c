"""Parses texts or a file, and scores the result against a file's own trees."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Final

from textgauge.engine.progress import progress_bar
from textgauge.errors import InputError, counted, listed
from textgauge.io.conllu import Row, Sentence, parse_conllu
from textgauge.io.content import decode, read_content, shown
from textgauge.io.files import AnyPath
from textgauge.io.lines import split_lines
from textgauge.io.treebanks import Parsed, formalism_of, parse_treebank
from textgauge.models.parsers.loading import load_parser
from textgauge.models.parsers.scoring import closest, score_parses, unlabelled
from textgauge.models.parsers.texts import split_text
from textgauge.models.parsers.trained import Ranked, TrainedParser, length_warnings, sentence_mark
from textgauge.run.notices import announce
from textgauge.run.parse.result import RANK, SCORE, Parses

_TREEBANKS: Final = {"dependency": "conllu", "constituency": "trees"}
_AT_ONCE: Final = 2000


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
    if score and not any(one.words for one in given):
        raise InputError(f"{name} has no sentences to score. Give a treebank.")
    if empty := [one.line for one in given if not one.words]:
        warnings.append(f"{name} has {counted(len(empty), 'line')} with no words: {listed(empty)}.")
    return _parses(parser, given, warnings, k_best=k_best, score=score, threads=threads)


def parse_lines(
    model: AnyPath, texts: Sequence[str], *, input: str, k_best: int | None, threads: int | None
) -> Parses:
    """Each text is taken as a line of a file would be."""
    parser = load_parser(model)
    given, warnings = _sentences(texts, input, parser), []
    if empty := [f"texts[{one.line - 1}]" for one in given if not one.words]:
        warnings.append(f"There are no words in {counted(len(empty), 'text')}: {listed(empty)}.")
    return _parses(parser, given, warnings, k_best=k_best, score=False, threads=threads)


def _parses(
    parser: TrainedParser,
    given: Sequence[Parsed],
    warnings: list[str],
    *,
    k_best: int | None,
    score: bool,
    threads: int | None,
) -> Parses:
    full, lists = [one for one in given if one.words], list[Ranked]()
    with progress_bar("Parsing", len(full)) as advance:
        for start in range(0, len(full), _AT_ONCE):
            part = [one.words for one in full[start : start + _AT_ONCE]]
            lists += parser.candidates(part, k_best, threads)
            advance(len(part))
    warnings += length_warnings(full)
    scores = _scores(parser, full, lists, k_best is not None, warnings) if score else None
    found = iter(lists)
    sentences = [(one.line, _restored(one, next(found)) if one.words else []) for one in given]
    return Parses(parser, sentences, k_best is not None, scores, announce(warnings))


def _read(text: str, name: str, input: str, parser: TrainedParser, gold: bool) -> Sequence[Parsed]:
    if input == "conllu":
        return list(parse_conllu(text, name, trees=gold))
    if input == "trees":
        return parse_treebank(text, name, "constituency")
    return _sentences(split_lines(text, name), input, parser)


def _sentences(lines: Iterable[str], input: str, parser: TrainedParser) -> list[Sentence]:
    """An empty line gives one sentence without words."""
    found = []
    for line, own in enumerate(lines, start=1):
        if input == "words" or not own.strip():
            rows = (Row(str(i), word) for i, word in enumerate(own.split(), start=1))
            sentences = [Sentence(tuple(rows))]
        else:
            sentences = split_text(own, parser.tokenizer, whole=input == "sentences")
        for number, one in enumerate(sentences, start=1):
            comments = (f"# sent_id = {line}-{number}", *one.comments)
            found.append(Sentence(one.rows, comments, (line,)))
    return found


def _restored(given: Parsed, ranked: Ranked) -> Ranked:
    """With the comments and multiword tokens of the input, but not an earlier list's scores."""
    if not isinstance(given, Sentence):
        return ranked
    if any(line.startswith(RANK) for line in given.comments):
        kept = (line for line in given.comments if not line.startswith((RANK, SCORE)))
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
