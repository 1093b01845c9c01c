"""Every chart algorithm against a list of all the trees of short sentences."""

from functools import cache
from itertools import combinations, product

import numpy as np
import pytest

from textgauge.models.parsers import cky, eisner
from textgauge.models.parsers.spanning import spanning_tree
from textgauge.models.parsers.transitions import State, is_projective, oracle

LENGTHS = [5, 1, 3, 2, 4]  # in one padded batch
LABELS = 3


@cache
def dependency_trees(n):
    def rooted(heads, word):
        for _ in range(n):
            word = word and heads[word - 1]
        return word == 0

    every = (heads for heads in product(range(n + 1), repeat=n) if heads.count(0) == 1)
    return [heads for heads in every if all(rooted(heads, word) for word in range(1, n + 1))]


def crosses(spans):
    return any(a < c < b < d or c < a < d < b for (a, b), (c, d) in combinations(spans, 2))


@cache
def projective_trees(n):
    trees = dependency_trees(n)
    return [t for t in trees if not crosses([sorted(arc) for arc in enumerate(t, start=1)])]


@cache
def bracketings(n):
    """Each is a label for every span, 0 for none, such that no two labelled spans cross."""
    spans = list(zip(*cky.spans(n), strict=True))
    shapes = (
        shape
        for shape in product((0, 1), repeat=len(spans))
        if shape[-1] and not crosses([span for span, on in zip(spans, shape, strict=True) if on])
    )
    choices = ([range(1, LABELS) if on else [0] for on in shape] for shape in shapes)
    return spans, np.array([labels for own in choices for labels in product(*own)])


def arc_totals(arcs, trees):
    return arcs[np.arange(len(trees[0])), np.array(trees)].sum(axis=1)


def check_sum(log_sum, gradient, totals, places):
    """`places` indexes the scores that each tree uses."""
    assert log_sum.item() == pytest.approx(np.logaddexp.reduce(totals))
    expected = np.zeros(gradient.shape)
    np.add.at(expected, places, np.exp(totals - np.logaddexp.reduce(totals))[:, None])
    np.testing.assert_allclose(gradient, expected, atol=1e-9)


def test_the_lists_of_trees_have_their_known_sizes():
    assert [len(dependency_trees(n)) for n in range(1, 6)] == [1, 2, 9, 64, 625]
    assert [len(projective_trees(n)) for n in range(1, 6)] == [1, 2, 7, 30, 143]


@pytest.mark.parametrize("pull", [0, 3, -3])
def test_chu_liu_edmonds_finds_the_best_tree_with_one_root(pull):
    random = np.random.default_rng(0)
    for n in LENGTHS * 30:
        arcs = random.normal(size=(n, n + 1)).round(random.choice([0, 9]))  # with ties, or none
        arcs[:, 0] += pull
        score, heads = spanning_tree(arcs)
        assert tuple(heads) in dependency_trees(n)
        assert score == pytest.approx(arc_totals(arcs, dependency_trees(n)).max())


@pytest.mark.parametrize("k", [1, 2, 7, 150])
def test_eisner_lists_the_best_projective_trees(k):
    arcs = np.random.default_rng(k).normal(size=(len(LENGTHS), 5, 6))
    for own, n, found in zip(arcs, LENGTHS, eisner.best_trees(arcs, LENGTHS, k), strict=True):
        totals = arc_totals(own, projective_trees(n))
        best = np.argsort(-totals)[:k]
        assert [tuple(heads) for _, heads in found] == [projective_trees(n)[i] for i in best]
        assert [score for score, _ in found] == pytest.approx(totals[best])


def test_the_tree_crf_sums_over_all_projective_trees():
    torch = pytest.importorskip("torch")
    arcs = np.random.default_rng(0).normal(size=(len(LENGTHS), 5, 6))
    tensor = torch.tensor(arcs, requires_grad=True)
    sums = eisner.inside(tensor, torch.tensor(LENGTHS))
    sums.sum().backward()
    for i, n in enumerate(LENGTHS):
        trees = projective_trees(n)
        places = np.arange(n), np.array(trees)
        check_sum(sums[i], tensor.grad[i], arc_totals(arcs[i], trees), places)


def span_case(seed, barred):
    """A batch of scores, its lengths, and each sentence's totals with the scores they use."""
    lengths = [4, 1, 3, 2]
    scores = np.random.default_rng(seed).normal(size=(len(lengths), 10, LABELS))
    scores[..., 0] = 0
    cases = []
    for own, n in zip(scores, lengths, strict=True):
        own[cky.span_number(0, n, 4), 0] = barred
        spans, trees = bracketings(n)
        places = np.array([cky.span_number(start, end, 4) for start, end in spans]), trees
        cases.append((own[places].sum(axis=1), places))
    return scores, lengths, cases


@pytest.mark.parametrize("k", [1, 3, 20])
def test_cky_lists_the_best_trees_once_each(k):
    scores, lengths, cases = span_case(k, -np.inf)
    lists = cky.best_trees(scores, lengths, k)
    for n, (totals, _), found in zip(lengths, cases, lists, strict=True):
        (spans, trees), best = bracketings(n), np.argsort(-totals)[:k]
        assert [score for score, _ in found] == pytest.approx(totals[best])
        assert [set(own) for _, own in found] == [
            {(label, *span) for label, span in zip(trees[i], spans, strict=True) if label}
            for i in best
        ]


def test_inside_and_outside_sum_over_all_bracketings():
    torch = pytest.importorskip("torch")
    scores, lengths, cases = span_case(0, -1e9)
    tensor = torch.tensor(scores, requires_grad=True)
    sums = cky.inside(tensor, torch.tensor(lengths), torch.logsumexp)
    sums.sum().backward()
    best = cky.inside(tensor, torch.tensor(lengths), torch.amax)
    assert best.tolist() == pytest.approx([totals.max() for totals, _ in cases])
    for i, (totals, (spans, trees)) in enumerate(cases):
        tensor.grad[i, :, 0] = 0  # the empty label is in no tree, so it goes to a spare column
        gradient = np.pad(tensor.grad[i], ((0, 0), (0, 1)))
        gradient[spans, -1] = 1 - gradient[spans].sum(axis=1)
        check_sum(sums[i], gradient, totals, (spans, np.where(trees, trees, -1)))


@pytest.mark.parametrize("n", LENGTHS)
def test_the_oracle_builds_just_the_projective_trees(n):
    assert list(filter(is_projective, dependency_trees(n))) == projective_trees(n)
    for heads in projective_trees(n):
        state = State(n)
        for move, word in oracle(heads):
            assert state.allowed()[0 if not move else 1 if heads[word - 1] else 2]
            state.apply(move, word)
        assert tuple(state.heads[1:-1]) == heads
        assert not any(state.allowed())


def test_the_features_look_at_the_papers_places():
    heads, state = [2, 4, 4, 0, 4, 7, 4, 4], State(8)
    for move, word in list(oracle(heads))[:12]:
        state.apply(move, word)
    none = 9
    assert state.stack == [0, 4, 7]
    stack, buffer = [0, 4, 7], [8, none, none]
    of_second, of_top = [3, 2, none, 5, 1, none], [none, 6, none, none, none, none]
    assert state.places() == stack + buffer + of_second + of_top
