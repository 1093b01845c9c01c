import json
from dataclasses import dataclass

import numpy as np
import pytest
import sacrebleu
from scipy.stats import binomtest

import textgauge as tg
from textgauge.run.probe.procedure import wilson
from textgauge.run.probe.trials import KINDS, make_trials
from textgauge.validation import build_corpus

PLACES = ["Aromi", "Zizzi", "Cotto", "Strada", "Wildwood", "Giraffe"]
REFERENCES = [
    [f"The pub near {name} is rated {n} by guests.", f"Guests give {n} to a bar close to {name}."]
    for name in PLACES
    for n in (10, 25, 40)
]
SINGLE = [f"We know that it is near {name} today." for name in PLACES] + ["Rain fell all day."]


@dataclass(frozen=True, kw_only=True)
class Constant(tg.Metric):
    def statistics(self, corpus, threads):
        return np.ones((len(corpus.systems), len(corpus), 1))

    def from_totals(self, totals):
        return totals[..., 0]


def trials(references, seed=0):
    return make_trials([build_corpus({"": [""] * len(references)}, references)], seed, None, [])


@pytest.mark.parametrize(
    ("name", "merit"),
    [
        ("bleu", lambda *pair: sacrebleu.sentence_bleu(*pair).score),
        ("ter", lambda *pair: -sacrebleu.sentence_ter(*pair).score),
    ],
)
def test_counts_equal_a_recount_with_sacrebleu(name, merit):
    made, found = trials(REFERENCES, 3), tg.probe(REFERENCES, name, seed=3)
    for kind in KINDS:
        rows = zip(
            made.damaged[kind],
            made.sound,
            made.intact,
            made.unrelated,
            made.corpus.references,
            strict=True,
        )
        damaged, sound, intact, unrelated = np.array(
            [[round(merit(t, list(group)), 9) for t in texts] for *texts, group in rows if texts[0]]
        ).T
        own = found.finding(name, kind)
        assert (own.preferred, own.tied) == (sum(damaged > sound), sum(damaged == sound))
        assert (own.compared, own.not_applicable) == (len(sound), len(REFERENCES) - len(sound))
        assert own.unnoticed == sum(damaged >= intact)
        assert own.cost == pytest.approx(sum(intact - damaged) / sum(intact - unrelated))


def test_the_sound_text_is_never_scored_against_itself_or_its_double():
    made = trials([[first, first.upper(), second] for first, second in REFERENCES])
    for sound, intact, group in zip(made.sound, made.intact, made.corpus.references, strict=True):
        assert group == (intact,)
        assert sound.lower() != intact.lower()


def test_a_fitted_metric_is_fitted_on_the_references_that_are_scored_against():
    made = trials(REFERENCES)
    scores = tg.score(made.sound, list(made.corpus.references), "cider")["cider"].segments
    case = tg.probe(REFERENCES, "cider").finding("cider", "name").examples[0]
    assert case.sound_score == pytest.approx(scores[int(case.segment) - 1])


def test_ties_are_not_preferences():
    found = tg.probe(REFERENCES, Constant()).finding("constant", "drop")
    assert (found.preferred, found.tied, found.unnoticed, found.cost) == (0, 18, 18, None)


def test_a_bag_of_words_cannot_see_a_shuffle():
    found = tg.probe(REFERENCES, "rouge1").finding("rouge1", "shuffle")
    assert (found.rate, found.unnoticed, found.cost) == (1, 18, 0)


def test_with_one_reference_the_design_is_labelled_and_gaps_are_not_passes():
    found = tg.probe(SINGLE, "chrf")
    assert found.design == "rewording"
    assert "no real paraphrase" in repr(found)
    number, drop = found.finding("chrf", "number"), found.finding("chrf", "drop")
    assert (number.rate, number.interval, number.cost, number.not_applicable) == (None,) * 3 + (7,)
    assert (drop.compared, drop.damaged) == (6, 7)


def test_other_languages_are_not_negated():
    found = tg.probe([f"Das ist, was wir am Tag {n} dort wollen." for n in range(9)], "chrf")
    assert "not taken for English" in found.warnings[0]
    assert found.finding("chrf", "negate").damaged == 0
    assert found.finding("chrf", "number").damaged == 9


def test_what_is_left_out_is_said():
    found = tg.probe([*REFERENCES, REFERENCES[0], ["Just one."]], ["chrf", "distinct"])
    assert (found.segments, len(found.warnings)) == (18, 3)


def test_seeded():
    first, again, other = (tg.probe(REFERENCES, "chrf", seed=s).findings for s in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize("successes", [0, 1, 17, 40])
def test_interval(successes):
    expected = binomtest(successes, 40).proportion_ci(method="wilson")
    assert wilson(successes, 40) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("references", "options", "message"),
    [
        ([], {}, "nothing to probe"),
        (["", " "], {}, "every reference is empty"),
        ("a text", {}, "where a list belongs"),
        (None, {}, "there are none"),
        (SINGLE, {"metrics": "parent"}, "needs tables"),
        (SINGLE, {"metrics": "distinct"}, "whole set"),
        (SINGLE, {"seed": -1}, "seed"),
    ],
)
def test_refusals(references, options, message):
    with pytest.raises(tg.InputError, match=message):
        tg.probe(references, **options)


def test_every_kind_of_input_gives_the_same_probe(cli, write, tmp_path):
    first, second = zip(*REFERENCES, strict=True)
    flags = ["-r", write("a.txt", list(first)), "-r", write("b.txt", list(second))]
    outputs, run = write("out.txt", list(first)), tmp_path / "run.tg"
    rows = [
        json.dumps({"id": i + 1, "system": system, "hypothesis": group[0], "references": group})
        for system in "ab"
        for i, group in enumerate(REFERENCES)
    ]
    assert cli("score", outputs, *flags, "-o", run).status == 0
    expected = tg.probe(REFERENCES).to_dict()["findings"]
    for inputs in (flags, [outputs, *flags], [run], [write("rows.jsonl", rows)]):
        assert cli("probe", *inputs, "-f", "json").json["findings"] == expected
    for format in ("table", "csv", "markdown", "latex"):
        assert "shuffle" in cli("probe", *flags, "-f", format).out
    assert "nothing to probe" in cli("probe").refusal


def test_systems_without_ids_bring_their_own_segments(cli, write):
    lines = [
        f'{{"system": "{name}", "hypothesis": "x", "references": ["the {name} ferry left at {k}"]}}'
        for name in ("red", "blue")
        for k in range(3)
    ]
    found = cli("probe", write("rows.jsonl", lines), "-m", "chrf", "-f", "json").json
    assert found["segments"] == 6
