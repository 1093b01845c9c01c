"""A parser ready for use: it batches sentences, and takes very long ones in pieces."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import Any, Final

from textgauge.errors import InputError, counted
from textgauge.io.brackets import Tree
from textgauge.io.conllu import Row, Sentence
from textgauge.io.treebanks import Formalism, Parsed, phrases_of, tags_of, tree_of
from textgauge.models.batches import in_batches
from textgauge.models.parsers.tokens import Tokenizer
from textgauge.models.runtime import inference
from textgauge.models.seen import mark

#: Trees with their scores, the best first.
Ranked = list[tuple[float, Parsed]]
#: As `Network.decode`.
Decode = Callable[[Sequence[Sequence[str]], int | None], list[Any]]

#: Charts take cubic time, so no more words than this are parsed at once.
LONGEST: Final = 200
MOST_TREES: Final = 100
_WORDS_AT_ONCE: Final = 1500
_BREAKS: Final = ({".", "!", "?", ";"}, {",", ":"})
_IN_PIECES: Final = "Each was parsed in pieces, which were joined under one root."


def sentence_mark(words: Sequence[str]) -> int:
    return mark(" ".join(words))


def length_warnings(sentences: Iterable[Parsed]) -> list[str]:
    long = sum(len(one.words) > LONGEST for one in sentences)
    said = f"{counted(long, 'sentence')} had over {LONGEST} words. {_IN_PIECES}"
    return [said] if long else []


def long_text_warning(texts: str) -> str:
    """`texts` names those that hold such sentences."""
    return f"There are sentences of over {LONGEST} words in {texts}. {_IN_PIECES}"


@dataclass(frozen=True, eq=False)
class TrainedParser:
    name: str
    formalism: Formalism
    tokenizer: Tokenizer
    decode: Decode
    #: Whether it can list more than its best tree.
    ranks: bool
    revision: str = ""
    #: The marks of the sentences that it was trained on.
    seen: frozenset[int] = field(default=frozenset(), repr=False)

    def parse(self, sentences: Sequence[Sequence[str]], threads: int | None = None) -> list[Parsed]:
        """A tree over the words of each sentence. The caller gives the `length_warnings`."""
        return [ranked[0][1] for ranked in self.candidates(sentences, None, threads)]

    def candidates(
        self, sentences: Sequence[Sequence[str]], k: int | None, threads: int | None = None
    ) -> list[Ranked]:
        """Up to k trees of each sentence, or for None just its parse. No sentence may be empty."""
        if k is not None and not self.ranks:
            raise InputError(
                f"The parser {self.name} has no list of best trees. Use a model of "
                "`train biaffine` or `train span-parser`."
            )
        cut = list(map(_pieces, sentences))
        pieces = [piece for own in cut for piece in own]

        def run(batch: Sequence[int]) -> list[Ranked]:
            return self.decode([pieces[i] for i in batch], k)

        # The steps are so small that more threads mostly wait, above all on a busy machine.
        with inference(threads or 1):
            budget = _WORDS_AT_ONCE // (1 + (k or 1) // 8)
            found = iter(in_batches(list(map(len, pieces)), budget, run))
        return [_joined(list(islice(found, len(own)))) for own in cut]


def _pieces(words: Sequence[str]) -> list[Sequence[str]]:
    """A piece ends at a stop or else at a comma, if its second half has one."""
    ends = [0]
    while len(words) - ends[-1] > LONGEST:
        places = range(ends[-1] + LONGEST, ends[-1] + LONGEST // 2, -1)
        ends.append(next((i for m in _BREAKS for i in places if words[i - 1] in m), places[0]))
    return [words[start:end] for start, end in pairwise([*ends, len(words)])]


def _joined(pieces: list[Ranked]) -> Ranked:
    if len(pieces) == 1:
        return pieces[0]
    score, trees = sum(own[0][0] for own in pieces), [own[0][1] for own in pieces]
    sentences = [tree for tree in trees if isinstance(tree, Sentence)]
    if sentences:
        return [(score, _one_sentence(sentences))]
    return [(score, _one_tree([tree for tree in trees if isinstance(tree, Tree)]))]


def _one_sentence(pieces: list[Sentence]) -> Sentence:
    rows, root = list[Row](pieces[0].nodes), str(pieces[0].heads.index(0) + 1)
    for piece in pieces[1:]:
        before = len(rows)
        for row, head in zip(piece.nodes, piece.heads, strict=True):
            moved = row._replace(id=str(len(rows) + 1), head=str(before + head))
            rows.append(moved if head else moved._replace(head=root, deprel="dep"))
    return Sentence(tuple(rows))


def _one_tree(pieces: list[Tree]) -> Tree:
    words, tags, phrases = list[str](), list[str](), list[tuple[str, int, int]]()
    for piece in pieces:
        phrases += [(label, len(words) + i, len(words) + j) for label, i, j in phrases_of(piece)]
        words += piece.words
        tags += tags_of(piece)
    return tree_of(words, tags, [*phrases, (pieces[0].root.label, 0, len(words))])
