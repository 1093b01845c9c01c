"""From raw text to the sentences that a parser takes."""

import re
from itertools import accumulate, pairwise
from typing import Final

from textgauge.io.conllu import Row, Sentence
from textgauge.models.parsers.tokens import Tokenizer
from textgauge.text.segmenters import sentences

#: Brackets and quotes that touch the end of a sentence belong to it.
_CLOSERS: Final = re.compile(r"""(?<=\S)[)\]}"'”’»]++[.!?]*+(?:\s+|\Z)""")


def split_text(text: str, tokenizer: Tokenizer, *, whole: bool = False) -> list[Sentence]:
    """Its sentences, not yet parsed. Their tokens spell the text, apart from its white space."""
    places = [i for i, character in enumerate(text) if not character.isspace()]
    sizes = [] if whole else [len("".join(own.split())) for own in sentences(text)]
    cuts = (places[i] for i in accumulate(sizes, initial=0) if i < len(places))
    starts = {found.end() if (found := _CLOSERS.match(text, cut)) else cut for cut in cuts}
    starts.discard(len(text))
    pieces = (text[start:end] for start, end in pairwise([*sorted(starts), len(text)]))
    return [_sentence(" ".join(piece.split()), tokenizer) for piece in pieces]


def _sentence(text: str, tokenizer: Tokenizer) -> Sentence:
    rows, count = [], 0
    for start, end, words in tokenizer.tokens(text):
        misc = "SpaceAfter=No" if text[end : end + 1].strip() else "_"
        if len(words) > 1:
            rows.append(Row(f"{count + 1}-{count + len(words)}", text[start:end], misc=misc))
            misc = "_"
        rows += (Row(str(i), word, misc=misc) for i, word in enumerate(words, start=count + 1))
        count += len(words)
    return Sentence(tuple(rows), (f"# text = {text}",))
