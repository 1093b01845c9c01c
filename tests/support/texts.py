"""Generated text that is hard on tokenisers, and close enough to itself to have matches."""

from hypothesis import strategies as st

SPACES = " \t\n\r\x0b\x0c\x1c\x1f\x85\xa0\u1680\u2003\u2028\u202f\u3000"
# fmt: off
FRAGMENTS = [
    *SPACES, *"      ....,,,--''\"!?()$%&/:;_", *"0123", "3.5", "1,000", "...", "'s", "'s.",
    "a", "b", "the", "The", "cat", "running", "ponies", "international", "internationally",
    "&amp;", "&quot;", "&lt;", "&gt;", "&amp;lt;", "<skipped>", "-\n", "\n-", "\0", "\x7f",
    "é", "e\u0301", "É", "ß", "İ", "K", "Σ", "ΟΔΟΣ", "паром", "Ёж", "ماء", "हिन्दी", "น้ำ", "배",
    "渡", "轮", "。", "，", "は", "カー", "・", "𠀀", "—", "“", "…", "€", "²", "½", "٣",
    "😀", "\ufe0f", "\u200b", "\ufeff", "\ud800", "\udfff",
]
# fmt: on

any_character = st.characters(exclude_categories=())
text = st.lists(st.sampled_from(FRAGMENTS) | any_character, max_size=30).map("".join)
punctuated_numbers = st.text("12.,-a é。٣", max_size=12)
_pieces = st.lists(st.sampled_from(FRAGMENTS), max_size=6).map("".join) | text


@st.composite
def segments(draw, most_references=3):
    """A hypothesis and its references, built from the same pieces. Blanks only stand alone."""
    pool = draw(st.lists(_pieces | punctuated_numbers, min_size=1, max_size=6))
    related = st.lists(st.sampled_from([*pool, " ", " "]), max_size=14).map("".join)
    references = draw(st.lists(related, min_size=1, max_size=most_references))
    return draw(related), [text for text in references if text.strip()] or references


#: Hypotheses, and the references of each.
corpora = st.lists(segments(), min_size=1, max_size=4).map(
    lambda pairs: tuple(map(list, zip(*pairs, strict=True)))
)


def edited(words, rng, vocabulary, edits):
    """A copy with some words replaced, added, dropped or moved in blocks."""
    words = list(words)
    for _ in range(edits):
        start = rng.randrange(len(words) + 1)
        kind = rng.randrange(4)
        if kind == 3:
            block = words[start : start + rng.randint(1, 12)]
            del words[start : start + len(block)]
            target = rng.randrange(len(words) + 1)
            words[target:target] = block
        else:
            words[start : start + (kind > 0)] = rng.choices(vocabulary, k=kind < 2)
    return words


def word_pairs(rng, count, longest):
    """Related pairs of word lists, from heavy repetition to none, and around multiples of 64."""
    for _ in range(count):
        vocabulary = [f"w{i}" for i in range(rng.choice([1, 2, 5, 30, 1000]))]
        edges = [n for n in (0, 1, 59, 63, 64, 65, 123, 128, 129, 512, 513) if n <= longest]
        size = rng.choice([rng.choice(edges), rng.randint(0, longest), rng.randint(0, 20)])
        reference = rng.choices(vocabulary, k=size)
        hypothesis = edited(reference, rng, vocabulary, rng.randint(0, 2 + size // 4))
        if rng.random() < 0.25:
            hypothesis = hypothesis[rng.randint(0, size) :][: rng.randint(0, size + 1)]
        yield (hypothesis, reference) if rng.random() < 0.5 else (reference, hypothesis)
