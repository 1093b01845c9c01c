"""CIDEr, NIST and PARENT in plain Python, from their definitions. Texts are lists of tokens."""

import math
from collections import Counter
from statistics import fmean

SMOOTHING = 1e-5


def ngrams(tokens, n):
    return Counter(tuple(tokens[i : i + n]) for i in range(len(tokens) - n + 1))


def document_frequencies(references):
    return Counter(
        gram
        for group in references
        for gram in {g for text in group for n in range(1, 5) for g in ngrams(text, n)}
    )


def cider(hypothesis, references, frequencies, documents, *, defended=True):
    def vector(tokens, n):
        return {
            gram: count * (math.log(documents) - math.log(max(1, frequencies[gram])))
            for gram, count in ngrams(tokens, n).items()
        }

    def similarity(reference, n):
        ours, theirs = vector(hypothesis, n), vector(reference, n)
        shared = ours.keys() & theirs.keys()
        dot = sum((min(ours[g], theirs[g]) if defended else ours[g]) * theirs[g] for g in shared)
        norms = math.hypot(*ours.values()) * math.hypot(*theirs.values())
        gap = ngrams(hypothesis, 2).total() - ngrams(reference, 2).total()
        return (dot / norms if norms else 0) * (math.exp(-(gap**2) / 72) if defended else 1)

    return 10 * fmean(similarity(text, n) for text in references for n in range(1, 5))


def ngram_counts(references, order=5):
    """The empty n-gram counts the words."""
    counts = Counter()
    for text in (text for group in references for text in group):
        counts[()] += len(text)
        for n in range(1, order + 1):
            counts.update(ngrams(text, n))
    return counts


def nist(hypotheses, references, counts, order=5):
    score = 0
    for n in range(1, order + 1):
        information = total = 0
        for hypothesis, group in zip(hypotheses, references, strict=True):
            allowed = Counter()
            for text in group:
                allowed |= ngrams(text, n)
            total += ngrams(hypothesis, n).total()
            for gram, count in (ngrams(hypothesis, n) & allowed).items():
                information += count * math.log2(max(1, counts[gram[:-1]]) / max(1, counts[gram]))
        score += information / max(1, total)
    length = sum(map(len, hypotheses))
    wanted = sum(len(text) for group in references for text in group) / fmean(map(len, references))
    if 0 < length < wanted:
        return score * 0.5 ** (math.log(length / wanted, 2 / 3) ** 2)
    return score


def value_of(record):
    return record[1] if len(record) == 2 else record[0] + record[2]


def table_tokens(table):
    return {token for record in table for token in ("_".join(record[-2]), *value_of(record))}


def cooccurrences(references, tables):
    counts = Counter()
    for group, table in zip(references, tables, strict=True):
        for text in group:
            for token in table_tokens(table):
                counts.update([token, *(f"{token}|||{word}" for word in set(text))])
    return counts


def lcs(first, second):
    row = [0] * (len(second) + 1)
    for token in first:
        above, row = row, [0]
        for j, other in enumerate(second):
            row.append(above[j] + 1 if token == other else max(above[j + 1], row[j]))
    return row[-1]


def parent(hypothesis, references, table, weight=0.5, counts=None):
    """Precision, recall and F for each reference."""
    known = table_tokens(table) if counts else {t for record in table for t in value_of(record)}

    def support(word):
        if word in known:
            return 1
        shares = (counts.get(f"{b}|||{word}", 0) / counts[b] for b in known if counts.get(b))
        return max(shares, default=0)

    def entailment(gram):
        if counts:
            return math.prod(map(support, gram)) ** (1 / len(gram))
        return sum(word in known for word in gram) / len(gram)

    def coverage(text):
        return fmean(lcs(value_of(record), text) / len(value_of(record)) for record in table)

    def combined(orders, otherwise):
        return math.prod(x or SMOOTHING for x in orders) ** 0.25 if orders[0] else otherwise

    of_table = coverage(hypothesis) or SMOOTHING
    results = []
    for reference in references:
        precisions, recalls = [], []
        for n in range(1, 5):
            ours, theirs = ngrams(hypothesis, n), ngrams(reference, n)
            both = ours & theirs
            right = sum(both[g] + (c - both[g]) * entailment(g) for g, c in ours.items())
            precisions.append(right / max(1, ours.total()))
            wanted = sum(count * entailment(g) for g, count in theirs.items())
            found = sum(count * entailment(g) for g, count in both.items())
            recalls.append(found / wanted if wanted else 1)
        share = 1 - coverage(reference) if weight == "heuristic" else weight
        precision = combined(precisions, 0)
        recall = combined(recalls, SMOOTHING) ** (1 - share) * of_table**share
        results.append((precision, recall, 2 * precision * recall / (precision + recall + 1e-8)))
    return results
