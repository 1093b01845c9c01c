"""Notices what a decoder or a script left in the texts, from a sample of them."""

import re
from collections.abc import Iterator, Sequence

from textgauge.corpus import Corpus, References, Texts
from textgauge.errors import listed

# Decoding, tokenising and lower-casing are done to whole files, so a sample shows them.
_SAMPLE = 32
# Not <unk>, which stands for a word that the system did get wrong.
_SPECIAL = (
    r"</?s>|<(?:pad|eos|bos|sos|PAD|EOS|BOS|SOS|end_of_turn|extra_id_\d+)>|<\|\w{1,30}\|>"
    r"|\[(?:PAD|CLS|SEP|EOS|/?INST)\]"
)
_LIST = r"""(?s)\[\s*["'].*(?:["']|None|nan|null)\s*\]\s*$|\(["'].*["'],.*\)\s*$"""
_MISDECODED = "(?s).*?(?:Ã[\x80-\xbf]|â€|Ð[\x80-\xbf][ÐÑ])"
_QUOTED = r'(?s)".+"$'
_NUMBERED = r"[\w.:/-]{0,40}\d\t"


def debris_warnings(corpus: Corpus, references: References) -> Iterator[str]:
    theirs = sample_of(references.texts)
    samples = {name: sample_of(texts) for name, texts in corpus.systems.items()}
    whole = "".join(map("".join, (theirs, *samples.values())))
    if "<" in whole or "[" in whole:
        yield from _special_tokens(samples, theirs)
    if ("[" in whole or "(" in whole) and (sides := _having(_LIST, "[(", 0.2, samples, theirs)):
        yield (
            f"{sides} look like lists written as strings, and were scored with their brackets and "
            "quotes. If they are lists, parse them first, as with ast.literal_eval."
        )
    garbled = "Ã" in whole or "â€" in whole or "Ð" in whole
    if garbled and (sides := _having(_MISDECODED, "", 0.02, samples, theirs)):
        yield (
            f"{sides} hold sequences such as Ã© or â€™, which is UTF-8 that was once read as "
            "Latin-1. Those words cannot match: write the file again from the original."
        )
    if '"' in whole and (sides := _having(_QUOTED, '"', 0.9, samples, theirs)):
        yield (
            f"{sides} each stand in quotation marks, which were scored as text. If they are JSON "
            "strings, give the file the ending .jsonl."
        )
    if "\t" in whole and (sides := _having(_NUMBERED, "", 0.8, samples, theirs)):
        yield (
            f"{sides} start with an id and a tab, which were scored as text. Cut them off, or give "
            "the file a header and the ending .tsv."
        )
    for mark, shown in (("\t", "tabs"), ("|||", "|||")):
        if (
            mark[0] in whole
            and _divided(theirs, mark)
            and not all(_divided(ours, mark) for ours in samples.values())
        ):
            yield (
                f"The references hold {shown}, but each was scored as one text. If those separate "
                "several references, give them as a list, as columns or in a file each."
            )


def sample_of(texts: Texts) -> Sequence[str]:
    return texts[:: -(-len(texts) // _SAMPLE)]


def _special_tokens(samples: dict[str, Sequence[str]], theirs: Sequence[str]) -> Iterator[str]:
    def tokens(sample: Sequence[str]) -> set[str]:
        return {
            t for text in sample if "<" in text or "[" in text for t in re.findall(_SPECIAL, text)
        }

    expected = tokens(theirs)
    found = {name: own for name, ours in samples.items() if (own := tokens(ours) - expected)}
    if found:
        yield (
            f"The outputs of {listed(list(found))} hold special tokens "
            f"({listed(sorted(set.union(*found.values())))}), which were scored as text. Decode "
            "without them, as with skip_special_tokens=True."
        )


def _having(
    pattern: str,
    starts: str,
    share: float,
    samples: dict[str, Sequence[str]],
    theirs: Sequence[str],
) -> str:
    """The subject of a sentence: the sides on which over this share of the texts match."""

    def matches(sample: Sequence[str]) -> bool:
        texts = [text for text in sample if text[:1] in starts] if starts else sample
        return sum(bool(re.match(pattern, text[:4000])) for text in texts) > share * len(sample)

    names = [name for name, ours in samples.items() if matches(ours)]
    sides = [f"outputs of {listed(names)}"] * bool(names) + ["references"] * matches(theirs)
    return f"The {' and the '.join(sides)}" if sides else ""


def _divided(sample: Sequence[str], mark: str) -> bool:
    texts = [text.strip() for text in sample if mark in text]
    return 5 * sum(mark in re.sub(f"^{_NUMBERED}", "", text) for text in texts) > len(sample)
