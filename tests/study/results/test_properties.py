"""However small and ragged a study is, its results are sound and do not depend on its order."""

import random

import pytest

from textgauge.study.judgements import Item, Judgement, Question, Ratings
from textgauge.study.results.procedure import analyse
from textgauge.study.results.records import Settings


def ragged(rng):
    protocol = rng.choice(["number", "ranking"])
    systems, items = "abcd"[: rng.randint(2, 4)], range(rng.choice([1, 2, 3, 8]))
    raters = rng.choice([[None], ["x"], ["x", "y"], ["x", "y", None], list("uvwxyz")])
    found = {}
    for _ in range(rng.choice([1, 2, 5, 12, 40])):
        size = 1 if protocol == "number" else rng.randint(2, len(systems))
        shown, item, rater = (
            tuple(rng.sample(systems, size)),
            str(rng.choice(items)),
            rng.choice(raters),
        )
        ranks = tuple(rng.randint(1, 3) for _ in shown)
        answer = {"value": ranks[0] / 10} if protocol == "number" else {"ranks": ranks}
        found[item, rater, frozenset(shown)] = Judgement(
            item=item, systems=shown, question="q", rater=rater, **answer
        )
    return protocol, list(found.values())


def analysed(protocol, judgements):
    ratings = Ratings(
        name="simulated",
        questions={"q": Question(name="q", protocol=protocol)},
        items={j.item: Item(id=j.item) for j in judgements},
        judgements=tuple(judgements),
    )
    return analyse(ratings, Settings())


@pytest.mark.filterwarnings("error")
def test_ragged_studies():
    for seed in range(60):
        protocol, judgements = ragged(random.Random(seed))
        forwards, backwards = analysed(protocol, judgements), analysed(protocol, judgements[::-1])
        assert forwards.standings()[0].system in repr(forwards)
        for standing in forwards.standings():
            low, high = standing.interval or (standing.mean, standing.mean)
            assert low - 1e-12 <= standing.mean <= high + 1e-12, seed
        for pair in forwards.pairs():
            if pair.interval and pair.p_value < 0.05:
                assert pair.interval[0] > 0, seed
        one, other = (
            {frozenset((p.first, p.second)): p.p_value for p in own.pairs()}
            for own in (forwards, backwards)
        )
        assert one == pytest.approx(other, abs=1e-6), seed
