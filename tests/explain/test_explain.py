import numpy as np
import pytest

import textgauge as tg
from tests.support import example

REFERENCES = ["the ferry left at dawn", "rain fell on the hills", "she mended the old fence"]
SYSTEMS = {
    "a": ["the ferry left at dawn", "rain fell on the hills", "she mended a gate"],
    "b": ["the ferry left at dawn", "snow fell over town", "she mended the old fence too"],
}


@pytest.fixture
def run():
    return tg.evaluate(SYSTEMS, REFERENCES, ["bleu", "ter", "distinct"], ids=["x", "1", "z"])


def shown(explained):
    return [(case.system, case.segment) for case in explained.cases]


@pytest.mark.parametrize("metric", ["bleu", "ter"])
def test_the_worst_follow_the_direction_of_the_metric(run, metric):
    assert shown(run.explain(metric, worst=2)) == [("b", 2), ("a", 3)]
    assert shown(run.explain(metric, system="a", worst=1)) == [("a", 3)]


@pytest.mark.parametrize("metric", ["bleu", "chrf", "ter"])
def test_the_named_metric_is_explained_even_if_the_protocol_has_it(cli, write, metric):
    files = write("a.txt", SYSTEMS["a"]), "-r", write("ref.txt", REFERENCES)
    found = cli("explain", *files, "--protocol", "wmt", "-m", metric, "-f", "json").json
    assert found["metric"] == metric


def test_an_undefined_score_does_not_disorder_the_others(monkeypatch):
    wer = type(tg.metric("wer"))
    usual = wer.from_totals
    monkeypatch.setattr(wer, "from_totals", lambda m, t: np.where(s := usual(m, t), s, np.nan))
    outputs = {"two": ["x x c"], "none": ["a b c"], "one": ["x b c"], "three": ["x x x"]}
    run = tg.evaluate(outputs, ["a b c"], "wer")
    worst_first = ["none", "three", "two", "one"]
    assert [case.system for case in run.explain().cases] == worst_first
    assert [standing.system for standing in run.compare().standings("wer")] == worst_first[::-1]


def test_a_segment_by_id_or_by_number(run):
    assert shown(run.explain(segment="1")) == [("a", 2), ("b", 2)]
    assert shown(run.explain(segment=1, system="b")) == [("b", 1)]
    assert shown(run.explain(segment="3", system="b")) == [("b", 3)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"segment": 0}, "from 1 to 3, or an id"),
        ({"segment": 1, "worst": 2}, "Give either"),
        ({"worst": 0}, "whole number"),
        ({"against": "a"}, "needs another system"),
        ({"system": "c"}, "no system called"),
        ({"rank": "omissions"}, "table and references"),
        ({"metric": "distinct", "system": "a", "against": "b"}, "cannot be traced"),
    ],
)
def test_refusals(run, arguments, message):
    with pytest.raises(tg.InputError, match=message):
        run.explain(**arguments)


def test_a_metric_that_cannot_explain_falls_back_with_a_warning(run):
    explained = run.explain("distinct", segment=1)
    assert "plain word matches" in explained.warnings[-1]
    assert explained.cases[0].explanation.hypothesis.spans


def test_so_does_one_whose_file_is_gone(tmp_path):
    path = tmp_path / "counts.json"
    tg.fit("cider", REFERENCES).save(path)
    run = tg.evaluate(SYSTEMS, REFERENCES, tg.metric("cider", counts=str(path)))
    path.unlink()
    assert "could not be explained" in run.explain().warnings[-1]


def test_weights_come_from_the_whole_corpus():
    (case,) = tg.evaluate(SYSTEMS, REFERENCES, "cider").explain(system="a", segment=3).cases
    assert case.explanation.details["reference_scores"] == pytest.approx([case.score])


@pytest.mark.parametrize("metric", ["bleu", "ter"])
def test_an_effect_is_what_swapping_the_output_does(run, metric):
    explained = run.explain(metric, system="a", against="b")
    assert shown(explained) == [("a", 2), ("b", 2), ("a", 3), ("b", 3)]
    for case in explained.cases:
        swapped = list(SYSTEMS["a"])
        swapped[case.segment - 1] = SYSTEMS["b"][case.segment - 1]
        after = tg.score(swapped, REFERENCES, metric)[metric].score
        assert case.effect == pytest.approx(run["a"][metric].score - after)
    gaps = {(n.kind, n.ngram): (n.first, n.second) for n in explained.difference.ngrams}
    assert gaps["matched", "fell on the hills"] == (1, 0)
    assert gaps["unsupported", "snow fell over town"] == (0, 1)


def test_systems_with_different_segments(cli, write):
    rows = [
        {
            "id": f"s{i}",
            "system": name,
            "hypothesis": SYSTEMS[name][i],
            "references": [REFERENCES[i]],
        }
        for name, own in {"a": [0, 1, 2], "b": [2, 1]}.items()
        for i in own
    ]
    path = write("rows.jsonl", rows)
    found = cli("explain", path, "--system", "a", "--against", "b", "-f", "json").json
    assert found["difference"]["segments"] == 2
    assert [case["id"] for case in found["cases"]] == ["s1", "s1", "s2", "s2"]
    assert "b has no output" in cli("explain", path, "--segment", "s0").err


def test_text_stays_text(cli, write, monkeypatch):
    text = "\x1b[2J [=x] <script>"
    files = write("a.txt", [text]), "-r", write("r.txt", ["x"])
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    plain = cli("explain", *files, "-m", "ter").out
    assert "\x1b" not in plain
    assert r"\[=x\]" in plain
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")
    styled = cli("explain", *files, "-m", "ter").out
    assert "\x1b[31;7m" in styled
    assert "\x1b[2J" not in styled
    assert "<script" not in tg.evaluate({text: [text]}, ["x"], "ter").explain()._repr_html_()


@pytest.mark.parametrize("format", ["csv", "markdown", "latex"])
def test_other_formats(cli, write, format):
    files = write("a.txt", SYSTEMS["a"]), "-r", write("r.txt", REFERENCES)
    assert "a gate" in cli("explain", *files, "-f", format).out


def test_tables_bring_parent_even_to_a_saved_run(cli, tmp_path):
    run = tg.evaluate(example.SYSTEMS, example.REFERENCES, "bleu", tables=example.TABLES)
    run.save(tmp_path / "run.tg")
    assert cli("explain", tmp_path / "run.tg", "-f", "json").json["metric"] == "parent"
    assert "omitted" in run.explain(rank="omissions").to_pandas().columns


def test_faults_are_facts_and_not_wording():
    tables = [[["name", "Zizzi"], ["area", "riverside"], ["opened", "1,950"]]] * 3
    outputs = [
        "You will surely find Zizzi down by the riverside, as of 1950.",
        "Zizzi opened in 1950 by the riverside, under Carla Bruno.",
        "Zizzi opened in 1950.",
    ]
    references = ["Zizzi opened in 1950 on the riverside."] * 3
    cases = tg.evaluate({"a": outputs}, references, "parent", tables=tables).explain().cases
    assert [(c.segment, c.faults.invented, c.faults.omitted) for c in cases] == [
        (2, ("Carla Bruno",), ()),
        (3, (), (("area", "riverside"),)),
    ]


def test_e2e(cli, data):
    outputs = [data / f"e2e/outputs/{name}.tsv" for name in ("tuda", "zhaw2", "sheff2")]
    files = *outputs, "-r", data / "e2e/testset_w_refs.csv", "--key", "mr"
    found = cli("explain", *files, "-f", "json").json
    template, _, terse = found["tallies"]
    assert template["hallucinations"] == template["omissions"] == 0
    assert terse["omissions"] > 400
    assert "city centre" in found["cases"][0]["faults"]["invented"]
