"""Every search against brute force, on a model whose sequences can all be listed."""

import math
from collections import Counter
from functools import partial
from itertools import permutations

import numpy as np
import pytest
import torch
from scipy.stats import chisquare

from tests.support import toy_language as toy
from textgauge import InputError
from textgauge.decoding import truncation
from textgauge.decoding.beam import beam_search
from textgauge.decoding.controls import Controls
from textgauge.decoding.problem import Step
from textgauge.decoding.sampling import greedy, sample
from textgauge.decoding.stochastic import stochastic_beam_search

DRAWS = 3000
SEARCHES = {
    "greedy": lambda problem, seeds, **more: greedy(problem, **more),
    "beam": lambda problem, seeds, **more: beam_search(problem, width=3, **more),
    "sample": partial(sample, count=3),
    "stochastic": partial(stochastic_beam_search, count=3),
}


def assert_drawn_from(draws, chances):
    counts = Counter(draws)
    assert counts.keys() <= chances.keys()
    # Rare outcomes share a cell, as the test's approximation requires.
    common = [key for key, p in chances.items() if p * len(draws) >= 5]
    cells = [(counts[key], chances[key] * len(draws)) for key in common]
    if len(common) < len(chances):
        cells.append(tuple(len(draws) - sum(column) for column in zip(*cells, strict=True)))
    assert chisquare(*zip(*cells, strict=True)).pvalue > 1e-3


def only(p, keep):
    kept = np.where(keep | (p == p.max()), p, 0)
    return kept / kept.sum()


def nucleus(p, mass):
    return only(p, np.array([p[p > value].sum() <= mass for value in p]))


def eta(p, epsilon):
    return only(p, p >= min(epsilon, math.sqrt(epsilon) * math.exp(p @ np.log(p))))


def penalised(scores, tokens):
    changed = [s * 2 if s < 0 else s / 2 for s in scores]
    return toy.softmax([changed[t] if t in tokens else scores[t] for t in range(toy.SIZE)])


def cut(function, **options):
    return {"truncations": [partial(function, **options)]}


SAMPLERS = {
    "plain": ({}, lambda s, _: toy.softmax(s)),
    "temperature": ({"temperature": 0.6}, lambda s, _: toy.softmax(s / 0.6)),
    "top_k": (cut(truncation.top_k, k=2), lambda s, _: only(toy.softmax(s), s >= sorted(s)[-2])),
    "top_p": (cut(truncation.top_p, p=0.7), lambda s, _: nucleus(toy.softmax(s), 0.7)),
    "top_p of 1": (cut(truncation.top_p, p=1), lambda s, _: toy.softmax(s)),
    "top_p when hot": (
        {"temperature": 2, **cut(truncation.top_p, p=0.6)},
        lambda s, _: nucleus(toy.softmax(s / 2), 0.6),
    ),
    "epsilon": (
        cut(truncation.epsilon, epsilon=0.2),
        lambda s, _: only(toy.softmax(s), toy.softmax(s) >= 0.2),
    ),
    "eta": (cut(truncation.eta, epsilon=0.2), lambda s, _: eta(toy.softmax(s), 0.2)),
    "penalty": ({"controls": Controls(repetition_penalty=2)}, penalised),
    "blocking": (
        {"controls": Controls(no_repeat_ngram=1)},
        lambda s, seen: toy.softmax([-np.inf if t in seen else s[t] for t in range(toy.SIZE)]),
    ),
}


@pytest.mark.parametrize("name", SAMPLERS)
def test_a_sampler_has_its_distribution_and_reports_the_models_own_probability(name):
    options, rule = SAMPLERS[name]
    [drawn] = sample(toy.problem(), seeds=[0], count=DRAWS, **options)
    assert_drawn_from([found.tokens for found in drawn], toy.sequences(rule))
    own = toy.sequences()
    assert [h.logprob for h in drawn] == pytest.approx(
        [math.log(own[h.tokens]) for h in drawn], abs=1e-5
    )


@pytest.mark.parametrize(
    "keep",
    [
        partial(truncation.top_k, k=1),
        partial(truncation.top_p, p=1e-9),
        partial(truncation.epsilon, epsilon=1),
    ],
)
def test_the_narrowest_truncation_is_greedy(keep):
    assert sample(toy.problem(), seeds=[1], truncations=[keep]) == greedy(toy.problem())


@pytest.fixture(scope="module")
def pairs():
    return stochastic_beam_search(toy.problem([toy.START] * DRAWS), seeds=range(DRAWS), count=2)


def test_stochastic_beam_search_is_an_ordered_sample_without_replacement(pairs):
    p = toy.sequences()
    chances = {(a, b): p[a] * p[b] / (1 - p[a]) for a, b in permutations(p, 2)}
    assert_drawn_from([(a.tokens, b.tokens) for a, b in pairs], chances)


@pytest.mark.parametrize("measure", [lambda tokens: 1, len, sum])
def test_its_weights_are_unbiased(pairs, measure):
    truth = sum(p * measure(tokens) for tokens, p in toy.sequences().items())
    estimates = [sum(h.weight * measure(h.tokens) for h in pair) for pair in pairs]
    error = np.std(estimates) / math.sqrt(DRAWS)
    assert error < 0.03 * truth
    assert np.mean(estimates) == pytest.approx(truth, abs=3.5 * error)


def test_asked_for_more_than_exist_it_gives_each_once_with_its_probability():
    [found] = stochastic_beam_search(toy.problem(), seeds=[0], count=100, temperature=0.5)
    chances = toy.sequences(lambda scores, _: toy.softmax(scores / 0.5))
    assert len(found) == len(chances)
    assert {h.tokens: h.weight for h in found} == pytest.approx(chances, rel=1e-4)


@pytest.mark.parametrize("ends", [(0,), (0, 2)])
@pytest.mark.parametrize(("length", "coverage"), [(0, 0), (1, 0), (2, 0), (-1, 0), (0.6, 0.4)])
def test_a_beam_wide_enough_ranks_every_sequence(ends, length, coverage):
    def score(tokens, chance):
        paid = sum(toy.attention((toy.START, *tokens[:i])) for i in range(len(tokens)))
        covered = np.log(np.minimum(paid[:-1], 1)).sum()
        return math.log(chance) / len(tokens) ** length + coverage * covered

    scores = {tokens: score(tokens, p) for tokens, p in toy.sequences(ends=ends).items()}
    [found] = beam_search(
        toy.problem(ends=ends), width=64, length_penalty=length, coverage_penalty=coverage
    )
    assert [h.tokens for h in found] == sorted(scores, key=scores.get, reverse=True)
    assert {h.tokens: h.score for h in found} == pytest.approx(scores, abs=1e-4)
    assert all(h.finished == (h.tokens[-1] in ends) for h in found)


@pytest.mark.parametrize("name", SEARCHES)
def test_an_input_gets_the_same_alone_as_in_a_batch(name):
    search, starts = SEARCHES[name], range(10, 18)
    together = search(toy.problem(starts, limit=6), seeds=starts)
    assert together == [search(toy.problem([n], limit=6), seeds=[n])[0] for n in starts]
    assert len({len(found[0].tokens) for found in together}) > 1


@pytest.mark.parametrize("name", SEARCHES)
def test_forced_banned_and_early_tokens(name):
    problem = toy.problem(range(10, 20), limit=5, forced={0: 3, 4: toy.END}, banned=(2,))
    found = SEARCHES[name](problem, seeds=range(10), controls=Controls(min_tokens=3))
    for hypothesis in (h for some in found for h in some):
        assert (hypothesis.tokens[0], hypothesis.logprobs[0]) == (3, 0)
        assert 2 not in hypothesis.tokens
        assert hypothesis.tokens.index(toy.END) >= 3
        assert hypothesis.finished == (len(hypothesis.tokens) == 4)


@pytest.mark.parametrize("name", SEARCHES)
def test_no_way_forward_and_broken_models_are_refused(name):
    controls = Controls(no_repeat_ngram=1, min_tokens=5)
    with pytest.raises(InputError, match="forbid every next token"):
        SEARCHES[name](toy.problem(limit=6), seeds=[0], controls=controls)
    broken = toy.problem(step=lambda tokens, state: Step(torch.tensor([[0, math.nan]]), state))
    with pytest.raises(InputError, match="not a number"):
        SEARCHES[name](broken, seeds=[0])
