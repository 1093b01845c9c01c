"""What each compiled loop computes, in plain Python. Porter's stemmer has NLTK for its twin."""

import math
import re
import string
from collections import Counter
from itertools import combinations

import regex

from textgauge._native import Scheme
from textgauge.text.categories import UNSPACED


def _mteval(text):
    text = re.sub(r"[!-&(-+/:-@\[-`{-~]", r" \g<0> ", text)
    text = re.sub(r"([^0-9])([.,])", r"\1 \2 ", text)
    text = re.sub(r"([.,])([^0-9])", r" \1 \2", text)
    return re.sub(r"(?<=[0-9])-", " - ", text).split()


def _13a(text):
    text = text.rstrip().replace("<skipped>", "").replace("-\n", "").replace("\n", " ")
    for entity, character in zip(("quot", "amp", "lt", "gt"), '"&<>', strict=True):
        text = text.replace(f"&{entity};", character)
    return _mteval(f" {text} ")


def _chinese(text):
    ranges = (
        "\u2001-\u2a6d\u2e80-\u2fdf\u2ff0-\u303f\u3100-\u312f\u31a0-\u31ef\u3200-\u4db5"
        "\u4e00-\u9fbb\uf900-\ufa2d\ufa30-\ufa6a\ufa70-\ufad9\ufe10-\ufe1f\ufe30-\ufe4f\uff00-\uffef"
    )
    return _mteval(re.sub(f"[{ranges}]", r" \g<0> ", text.strip()))


def _international(text):
    text = regex.sub(r"(\P{N})(\p{P})", r"\1 \2 ", text.rstrip())
    text = regex.sub(r"(\p{P})(\P{N})", r" \1 \2", text)
    return regex.sub(r"\p{S}", r" \g<0> ", text).split()


def _chrf_words(text):
    tokens = []
    for word in text.split():
        cut = -1 if word[-1] in string.punctuation else int(word[0] in string.punctuation)
        tokens += filter(None, (word[:cut], word[cut:]))
    return tokens


def _unicode_words(text):
    mark = r"[\p{Mn}\p{Mc}--\p{Variation_Selector}]"
    spaced = rf"[\p{{Nd}}[\p{{L}}--{UNSPACED}]]"
    return regex.findall(rf"(?V1){spaced}(?:{spaced}|{mark})*|\p{{L}}{mark}*", text)


TOKENIZERS = {
    Scheme.WHITESPACE: str.split,
    Scheme.MTEVAL_13A: _13a,
    Scheme.INTERNATIONAL: _international,
    Scheme.CHINESE: _chinese,
    Scheme.CHARACTERS: lambda text: list("".join(text.split())),
    Scheme.CHARACTERS_AND_SPACES: list,
    Scheme.CHRF_WORDS: _chrf_words,
    Scheme.ASCII_WORDS: re.compile("[A-Za-z0-9]+").findall,
    Scheme.UNICODE_WORDS: _unicode_words,
}


def rewrite_words(text, exceptions, of_word, of_text):
    parts = re.split(r"(\S+)", text)
    parts[1::2] = [
        word
        if word.isascii() and word.isalpha() and word.lower() not in exceptions
        else of_word(word)
        for word in parts[1::2]
    ]
    return of_text(text) if None in parts else "".join(parts)


def ngrams(words, n):
    return Counter(tuple(words[i : i + n]) for i in range(len(words) - n + 1))


def skip_bigrams(words, skip):
    pairs = combinations(range(len(words)), 2)
    return Counter((words[i], words[j]) for i, j in pairs if j - i - 1 <= skip)


def overlap(hypothesis, reference):
    return [hypothesis.total(), reference.total(), (hypothesis & reference).total()]


def bleu_counts(hypothesis, references, order):
    closest = min(map(len, references), key=lambda size: (abs(size - len(hypothesis)), size))
    matches, totals = [], []
    for n in range(1, order + 1):
        allowed = Counter()
        for reference in references:
            allowed |= ngrams(reference, n)
        matches.append((ngrams(hypothesis, n) & allowed).total())
        totals.append(ngrams(hypothesis, n).total())
    return [len(hypothesis), closest, *matches, *totals]


def lcs_places(hypothesis, reference):
    """The places in the reference of the longest common subsequence that ROUGE-Lsum takes."""
    table = [[0] * (len(hypothesis) + 1)]
    for word in reference:
        above, row = table[-1], [0]
        for j, other in enumerate(hypothesis):
            row.append(above[j] + 1 if word == other else max(above[j + 1], row[j]))
        table.append(row)
    places, i, j = set(), len(reference), len(hypothesis)
    while i and j:
        if reference[i - 1] == hypothesis[j - 1]:
            i, j = i - 1, j - 1
            places.add(i)
        elif table[i - 1][j] == table[i][j]:
            i -= 1
        else:
            j -= 1
    return places


def union_lcs(hypothesis_lines, reference_lines):
    found = Counter()
    for line in reference_lines:
        places = set().union(*(lcs_places(other, line) for other in hypothesis_lines))
        found.update(line[i] for i in places)
    return (found & Counter(word for line in hypothesis_lines for word in line)).total()


def edit_table(hypothesis, reference, beam=math.inf):
    """Edit distances between prefixes, within `beam` of the diagonal."""
    table = [list(range(len(reference) + 1))]
    for i, word in enumerate(hypothesis, start=1):
        diagonal = int(i * (len(reference) / len(hypothesis)))
        low = max(0, diagonal - beam)
        high = len(reference) + 1 if i == len(hypothesis) else diagonal + beam
        above, row = table[-1], [math.inf] * (len(reference) + 1)
        for j in range(low, min(high, len(row))):
            row[j] = above[j] + 1
            if j:
                row[j] = min(row[j], row[j - 1] + 1, above[j - 1] + (word != reference[j - 1]))
        table.append(row)
    return table


def _alignment(words, reference, table):
    """The word at or before each reference word, and the matched places on both sides."""
    aligned, right_words, right_references = {-1: -1}, set(), set()
    i, j = len(words), len(reference)
    while i or j:
        if i and j and table[i][j] == table[i - 1][j - 1] + (words[i - 1] != reference[j - 1]):
            i, j = i - 1, j - 1
            aligned[j] = i
            if words[i] == reference[j]:
                right_words.add(i)
                right_references.add(j)
        elif i and table[i][j] == table[i - 1][j] + 1:
            i -= 1
        else:
            j -= 1
            aligned[j] = i - 1
    return aligned, right_words, right_references


def _shifts(words, reference, table):
    aligned, right_words, right_references = _alignment(words, reference, table)
    for start in range(len(words)):
        for match in range(max(0, start - 50), min(len(reference), start + 51)):
            for size in range(1, min(10, len(words) - start) + 1):
                if words[start : start + size] != reference[match : match + size]:
                    break
                block, there = set(range(start, start + size)), set(range(match, match + size))
                if block <= right_words or there <= right_references or aligned[match] in block:
                    continue
                for target in {aligned[j] + 1 for j in range(match - 1, match + size)}:
                    yield start, size, target


def ter_edits(words, reference):
    if not words or not reference:
        return len(words) + len(reference)
    half_ratio = len(reference) / len(words) / 2
    beam = math.ceil(half_ratio + 25) if half_ratio > 25 else 25
    shifts = tried = 0
    while True:
        table = edit_table(words, reference, beam)
        candidates = list(_shifts(words, reference, table))
        tried += len(candidates)
        ranked = []
        for start, size, target in candidates if tried < 1000 else ():
            moved = words[:start] + words[start + size :]
            place = target - size if target > start + size else target
            moved[place:place] = words[start : start + size]
            ranked.append((edit_table(moved, reference, beam)[-1][-1], -size, start, target, moved))
        if not ranked or min(ranked)[0] >= table[-1][-1]:
            return shifts + table[-1][-1]
        words = min(ranked)[-1]
        shifts += 1
