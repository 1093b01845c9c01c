import math

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.power import TTestPower

import textgauge as tg
from tests.support.simulated_pairs import simulated, simulated_power
from textgauge.stats.planning import Spread

TRUE = Spread(items=0.5, noise=1.0, taste=0.1)


@pytest.fixture
def pilot(write):
    def make(spread=TRUE, items=1500, per_item=3, raters=100, named=True, systems="ab"):
        columns = simulated(np.random.default_rng(0), spread, 0.2, items, per_item, raters)
        lines = [
            f"{item},{system},{rater if named else ''},{value}"
            for item, rater, *values in zip(*columns, strict=True)
            for system, value in zip(systems, values, strict=False)
        ]
        return write("pilot.csv", ["id,system,rater,quality", *lines])

    return make


@pytest.mark.parametrize(
    ("size", "power", "systems"), [(0.2, 0.8, 2), (0.5, 0.9, 2), (0.3, 0.8, 5)]
)
def test_least_items_are_those_of_statsmodels(size, power, systems):
    plan = tg.plan_study(effect_size=size, power=power, systems=systems, raters_per_item=1)
    expected = TTestPower().solve_power(size, alpha=0.05 / math.comb(systems, 2), power=power)
    (design,) = plan.designs
    assert design.least_items == math.ceil(expected)
    assert design.least_items <= design.items <= math.ceil(1.25 * design.least_items)
    assert design.ratings == design.items * systems <= design.raters * 200


@pytest.mark.parametrize(("per_item", "raters", "taste"), [(1, 4, 0), (2, None, 0.1)])
def test_simulated_studies_have_the_planned_power(per_item, raters, taste, pilot):
    wishes = {"raters_per_item": per_item, "raters": raters}
    if taste:
        plan = tg.plan_study(pilot(items=300), difference=0.45, **wishes)
    else:
        plan = tg.plan_study(effect_size=0.35, **wishes)
    assert simulated_power(plan, plan.designs[0], 300) == pytest.approx(0.8, abs=0.06)


@pytest.mark.parametrize(("win_rate", "ties"), [(0.6, 0), (0.55, 0.3), (0.7, 0.1)])
def test_preferences_against_the_sign_test(win_rate, ties):
    plan = tg.plan_study(win_rate=win_rate, ties=ties, raters_per_item=1)
    shares = [win_rate - ties / 2, 1 - win_rate - ties / 2, ties]
    wins, losses, _ = (
        np.random.default_rng(0).multinomial(plan.designs[0].least_items, shares, 5000).T
    )
    assert 0.77 < np.mean(2 * stats.binom.sf(wins - 1, wins + losses, 0.5) < 0.05) < 0.85


def test_the_pilot_gives_back_its_variances(pilot, cli):
    found = cli("study", "plan", pilot(), "--difference", 0.3, "-f", "json").json
    assert found["variance"] == pytest.approx(vars(TRUE), abs=0.06)
    least = [design["least_items"] for design in found["designs"]]
    assert least == sorted(least, reverse=True)
    assert any("cancels leniency" in text for text in found["warnings"])
    assert (
        "lean to"
        in cli("study", "plan", pilot(items=300), "--difference", 0.1, "--raters", 3).refusal
    )


def test_pilots_that_show_less(pilot):
    def plan(**design):
        return tg.plan_study(pilot(**design), difference=0.3, raters=1)

    single = tg.plan_study(pilot(per_item=1), difference=0.3)
    assert single.variance.total == pytest.approx(TRUE.total, rel=0.1)
    assert [design.raters_per_item for design in single.designs] == [1]
    assert "does not show whether raters lean" in plan(items=50, named=False).warnings[0]
    assert "no two systems" in plan(items=50, systems="a").warnings[0]
    assert any("rough" in text for text in plan(items=8).warnings)
    for design in ({"items": 1}, {"spread": Spread(0, 0)}):
        with pytest.raises(tg.InputError, match="does not show"):
            plan(**design)


def test_an_extreme_rating_is_pointed_out(pilot, write):
    path = write("wild.csv", pilot(items=40, named=False).read_text() + "0,a,x,111111\n")
    assert any("to 111111" in text for text in tg.plan_study(path, difference=500).warnings)


def test_a_pilot_of_preferences(write, cli):
    item, rater, first, second = simulated(np.random.default_rng(0), Spread(1, 1), 0, 400, 3, 20)
    winners = np.where(abs(first - second) < 0.5, "tie", np.where(first > second, "x", "y"))
    lines = [f"{i},r{r},x,y,{w}" for i, r, w in zip(item, rater, winners, strict=True)]
    path = write("pairs.csv", ["id,rater,system_a,system_b,winner", *lines])
    spread = tg.plan_study(path, win_rate=0.6).variance
    assert spread.total == pytest.approx(np.mean(winners != "tie") / 4)
    assert spread.items / spread.total == pytest.approx(0.4, abs=0.07)
    assert "--win-rate" in cli("study", "plan", path, "--difference", 1).refusal


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "in one way"),
        ("--effect-size 1 --win-rate .6", "in one way"),
        ("--difference 1", "need pilot"),
        ("--effect-size nan", "cannot be nan"),
        ("--win-rate 60", "from 0.5005 to 1"),
        ("--win-rate .9 --ties .5", "no system wins more than 0.75"),
        ("--effect-size 1 --ties .5", "for preferences"),
        ("--effect-size 1 --raters 2 --raters-per-item 3", "from 1 to 2"),
        ("--effect-size .001 --power .9999 --raters-per-item 1", "larger difference"),
    ],
)
def test_refusals(flags, message, cli):
    assert message in cli("study", "plan", *flags.split()).refusal
