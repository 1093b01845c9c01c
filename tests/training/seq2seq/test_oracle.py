import itertools
from functools import cache

import pytest

torch = pytest.importorskip("torch")

from textgauge.models.seq2seq.vocabulary import END, NOTHING  # noqa: E402
from textgauge.training.seq2seq.oracle import Oracle  # noqa: E402


def strings(longest):
    return [own for n in range(longest + 1) for own in itertools.product((1, 2, 3), repeat=n)]


@cache
def distance(a, b):
    if not (a and b):
        return len(a) + len(b)
    same = distance(a[1:], b[1:]) + (a[0] != b[0])
    return min(same, distance(a[1:], b) + 1, distance(a, b[1:]) + 1)


@cache
def best_reachable(prefix, reference):
    return min(distance(prefix + rest, reference) for rest in strings(len(reference)))


def test_its_advice_keeps_the_best_completion_in_reach():
    references = strings(3)
    padded = torch.tensor([[*own, END] + [NOTHING] * (3 - len(own)) for own in references])
    for prefix in strings(4):
        oracle = Oracle(padded)
        for token in prefix:
            oracle.follow(torch.full((len(references),), token))
        for reference, token in zip(references, oracle.advice().tolist(), strict=True):
            if token == END:
                reached = distance(prefix, reference)
            else:
                reached = best_reachable((*prefix, token), reference)
            assert reached == best_reachable(prefix, reference), (prefix, reference)


def test_a_wrong_word_is_passed_over_and_a_gap_is_not_filled():
    oracle = Oracle(torch.tensor([[1, 2, 3, 4, 5, END]] * 2))
    for tokens in ([1, 1], [9, 3], [3, 4]):
        oracle.follow(torch.tensor(tokens))
    assert oracle.advice().tolist() == [4, 5]
