import json

import numpy as np
import pytest
from scipy import stats

import textgauge as tg

WORDS = ["the", "old", "ferry", "left", "our", "small", "harbour", "long", "before", "dawn"]
SYSTEMS = ["a", "b", "c", "d", "e"]
REFERENCES = [" ".join([*WORDS, "again"][: 8 + i % 4]) for i in range(12)]
_GENERATOR = np.random.default_rng(0)
OUTPUTS = {
    name: [
        " ".join(w if _GENERATOR.random() > 0.1 * (k + 1) else "x" for w in text.split())
        for text in REFERENCES
    ]
    for k, name in enumerate(SYSTEMS)
}
RATERS = {
    name: [(_GENERATOR.integers(4, size=3) + 10 - text.count("x")).tolist() for text in texts]
    for name, texts in OUTPUTS.items()
}
MEANS = np.array(list(RATERS.values())).mean(axis=2)


def by_scipy(x, y):
    return [own(x, y).statistic for own in (stats.pearsonr, stats.spearmanr, stats.kendalltau)]


def entry(result, **wanted):
    (found,) = (c for c in result["correlations"] if wanted.items() <= c.items())
    return found


def three(found):
    return [found[name] for name in ("pearson", "spearman", "kendall")]


def rows():
    return [
        {"id": f"s{i}", "system": name, "hypothesis": text, "references": [REFERENCES[i]]}
        | {"half": "xy"[i % 2], "ratings": {"q": RATERS[name][i]}, "errors": text.count("x")}
        for name in SYSTEMS
        for i, text in enumerate(OUTPUTS[name])
    ]


@pytest.fixture(scope="module")
def run():
    return tg.evaluate(OUTPUTS, REFERENCES, ["bleu", "ter"])


@pytest.fixture
def correlate(cli, write):
    def command(records, *flags):
        path = write("rated.jsonl", [json.dumps(row) for row in records])
        return cli("correlate", path, *flags, "-f", "json")

    return command


@pytest.fixture
def with_file(cli, write):
    def command(name, lines, *flags):
        files = [write(f"{system}.txt", texts) for system, texts in OUTPUTS.items()]
        inputs = [*files, "-r", write("ref.txt", REFERENCES), "-m", "bleu"]
        return cli("correlate", *inputs, "--ratings", write(name, lines), *flags, "-f", "json")

    return command


def test_each_level_equals_scipy_on_the_raw_scores(correlate, run):
    result = correlate(rows(), "-m", "bleu,ter").json
    assert len(result["correlations"]) == 6
    for metric in ("bleu", "ter"):
        x = np.array([run[name][metric].segments for name in SYSTEMS])
        expected = {
            "segment": by_scipy(x.ravel(), MEANS.ravel()),
            "item": np.mean([by_scipy(a, b) for a, b in zip(x.T, MEANS.T, strict=True)], axis=0),
            "system": by_scipy([run[name][metric].score for name in SYSTEMS], MEANS.mean(axis=1)),
        }
        for level, values in expected.items():
            found = entry(result, metric=metric, rating="q", level=level, group=None)
            assert three(found) == pytest.approx(values)
            assert found["interval"][0] < found["pearson"] < found["interval"][1]
            assert found["accuracy"] > 0.5
        within = np.mean([by_scipy(a, b) for a, b in zip(x, MEANS, strict=True)], axis=0)
        flat = entry(result, metric=metric, level="segment")
        assert three(flat["by_system"]) == pytest.approx(within)


def test_a_group_stands_alone_whatever_the_order_and_the_gaps(correlate):
    records = [row for k, row in enumerate(rows()) if k % 7][::-1]
    whole = correlate(records, "-m", "bleu", "--by", "half").json
    part = correlate([row for row in records[::-1] if row["half"] == "y"], "-m", "bleu").json
    for level in ("segment", "item", "system"):
        found = three(entry(whole, level=level, group="y"))
        assert found == pytest.approx(three(entry(part, level=level)))


def test_a_system_is_scored_on_its_rated_segments(run):
    ratings = {name: [*own[:7], *[None] * 5] for name, own in RATERS.items()}
    points = run.correlate({"q": ratings}).points("bleu", level="system")
    short = tg.evaluate({name: own[:7] for name, own in OUTPUTS.items()}, REFERENCES[:7], ["bleu"])
    assert [p.score for p in points] == pytest.approx([s["bleu"].score for s in short.values()])
    assert [p.rating for p in points] == pytest.approx(MEANS[:, :7].mean(axis=1))


def test_ratings_in_python_take_several_shapes(run):
    shapes = {"q": RATERS}, RATERS, {name: {"q": own} for name, own in RATERS.items()}
    assert len({run.correlate(ratings=own).get("bleu").kendall for own in shapes}) == 1
    sole = tg.evaluate({"a": OUTPUTS["a"]}, REFERENCES, ["bleu"]).correlate({"q": MEANS[0]})
    expected = stats.pearsonr(run["a"]["bleu"].segments, MEANS[0]).statistic
    assert sole.get("BLEU").pearson == pytest.approx(expected)
    by_line = {name: dict(enumerate(own, start=1)) for name, own in RATERS.items()}
    assert run.correlate(by_line).get("bleu").n == run.correlate({"q": by_line}).get("bleu").n == 60
    with pytest.raises(tg.InputError, match="2 entries for 12 segments"):
        run.correlate({"q": {"a": [1, 2]}})
    with pytest.raises(tg.InputError, match="which system"):
        run.correlate({"q": MEANS[0]})


def test_raters_may_be_taken_by_the_median_or_one_by_one(run):
    x = np.array([run[name]["bleu"].segments for name in SYSTEMS]).ravel()
    y = np.array(list(RATERS.values())).reshape(-1, 3)
    found = run.correlate(RATERS, raters="median").get("bleu").pearson
    assert found == pytest.approx(stats.pearsonr(x, np.median(y, axis=1)).statistic)
    found = run.correlate(RATERS, raters="each").get("bleu").kendall_c
    assert found == pytest.approx(stats.kendalltau(x.repeat(3), y.ravel(), variant="c").statistic)


@pytest.mark.parametrize("test", ["auto", "williams", "permutation"])
def test_tests_and_accuracies_respect_direction(run, test):
    ter = {name: run[name]["ter"].segments for name in SYSTEMS}
    outside = {
        "negated": {name: -np.array(own) for name, own in ter.items()},
        "noise": {name: np.random.default_rng(ord(name)).random(12) for name in SYSTEMS},
    }
    result = run.correlate(RATERS, outside=outside, test=test, darr=1, accuracies=True)
    for level in ("segment", "item"):
        pairs = {frozenset((p.first, p.second)): p for p in result.pairs if p.level == level}
        assert pairs[frozenset(("ter", "negated"))].p_value == pytest.approx(1)
        clear = pairs[frozenset(("ter", "noise"))]
        assert (clear.first, clear.p_value > 0) == ("ter", True)
        assert level == "item" or clear.verdict == "ter agrees better with people than noise"
        ours, theirs = (result.get(name, level=level) for name in ("ter", "negated"))
        assert (ours.darr, ours.calibrated_accuracy) == (theirs.darr, theirs.calibrated_accuracy)
        assert ours.pearson == -theirs.pearson < 0
    assert result.get("ter", level="system").soft_accuracy > 0.7
    assert max(map(len, repr(result).splitlines())) <= 120
    assert r"\toprule" in result.to_latex()
    assert len(result.to_pandas()) == 12


_CELLS = [(name, i + 1, r) for name in SYSTEMS for i in range(12) for r in RATERS[name][i]]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("wide.csv", ["system,id,rater,q", *(f"{s},{i},7,{r}" for s, i, r in _CELLS[::-1])]),
        ("zero.tsv", ["system\tline\tq", *(f"{s}\t{i - 1}\t{r}" for s, i, r in _CELLS)]),
        ("long.csv", ["system,id,dimension,score", *(f"{s},{i},q,{r}" for s, i, r in _CELLS)]),
        ("columns.csv", ["a,b,c,d,e", *(",".join(map(str, row)) for row in MEANS.T)]),
        (
            "r.jsonl",
            [json.dumps({"system": s, "id": i, "ratings": {"q": r}}) for s, i, r in _CELLS],
        ),
    ],
)
def test_every_layout_of_a_ratings_file_joins_alike(with_file, run, name, lines):
    found = entry(with_file(name, lines).json, level="segment")
    assert found["pearson"] == pytest.approx(run.correlate(RATERS).get("bleu").pearson)


def test_ratings_of_whole_systems_and_those_that_match_nothing(with_file, run):
    lines = [
        f"{value} 7 {name}.{k}"
        for k, (name, value) in enumerate(zip("abcdz", "53412", strict=True))
    ]
    done = with_file("ranking.csv", lines, "--rating", "column1")
    expected = by_scipy([run[name]["bleu"].score for name in "abcd"], [5, 3, 4, 1])
    assert three(entry(done.json, level="system")) == pytest.approx(expected)
    assert "whole systems" in entry(done.json, level="segment")["reason"]
    assert "'z.4'" in done.err
    assert "a in segment '99'" in with_file("r.csv", ["system,id,q", "a,1,3", "a,99,4"]).err


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["system,id,q", "a,1,3", "a,2,good", "a,3,4"], "line 3"),
        (["system,id,q", "a,x,3"], "Nothing in"),
        (["id,q", "1,3"], "which system"),
        (["system,id,q", "a,1,inf"], "not a finite number"),
        ([], "empty"),
    ],
)
def test_bad_ratings_are_refused(with_file, lines, message):
    assert message in with_file("r.csv", lines).refusal


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--rating", "qq"], "Did you mean 'q'"),
        (["--by", "halt"], "Did you mean 'half'"),
        (["--outside", "half"], "finite number"),
        (["--darr", "nan"], "darr cannot be"),
        (["--lower", "bleu"], "--lower"),
        (["--exclude", "z"], "no system"),
    ],
)
def test_bad_flags_are_refused(correlate, flags, message):
    assert message in correlate(rows(), *flags).refusal


def test_outside_scores_need_no_metric_and_no_references(correlate):
    records = [{k: v for k, v in row.items() if k != "references"} for row in rows()]
    done = correlate(records, "--outside", "errors")
    expected = by_scipy([row["errors"] for row in records], MEANS.ravel())
    assert three(entry(done.json, level="segment")) == pytest.approx(expected)
    assert "--lower errors" in done.err
    lowered = correlate(records, "--outside", "errors", "--lower", "errors").json
    assert entry(lowered, level="segment")["accuracy"] > 0.5


@pytest.mark.parametrize(
    "records",
    [
        rows()[:1],
        rows()[:2],
        [row | {"ratings": {"q": 0.1}} for row in rows()],
        [row | {"hypothesis": ""} for row in rows()],
    ],
)
def test_what_is_undefined_is_null_with_a_reason(correlate, records):
    result = correlate(records, "-m", "bleu,chrf", "--darr", 1, "--accuracies").json
    for found in result["correlations"]:
        assert three(found) == [None] * 3
        assert any(found["reason"] in warning for warning in result["warnings"])


def test_an_id_that_numbers_systems_is_not_joined_to_segments(with_file):
    lines = ["system,id,q", *(f"{name},{k + 1},{9 - k}" for k, name in enumerate(SYSTEMS))]
    assert entry(with_file("r.csv", lines).json, level="segment")["n"] == 0
    assert entry(with_file("r.csv", lines, "--join", "id").json, level="segment")["n"] == 5


def test_metrics_are_tested_on_what_both_cover(run):
    bleu = {name: run[name]["bleu"].segments for name in SYSTEMS}
    gaps = {name: [*own[:8], *[None] * 4] for name, own in bleu.items() if name != "c"}
    ties = {name: [*own[:8], *[1] * 4] for name, own in bleu.items()}
    result = run.correlate(RATERS, outside={"gaps": gaps, "ties": ties}, system_score="mean")
    pairs = {(p.level, *sorted((p.first, p.second))): p for p in result.pairs}
    alike = [(level, "bleu", "gaps") for level in ("segment", "item", "system")]
    for key in (*alike, ("item", "bleu", "ties")):
        assert (pairs[key].difference, pairs[key].p_value) == pytest.approx((0, 1))


def test_a_saved_run_gives_the_same(correlate, cli, tmp_path):
    direct = correlate(rows(), "-m", "bleu").json
    cli("score", tmp_path / "rated.jsonl", "-m", "bleu", "-o", tmp_path / "r.tg")
    assert cli("correlate", tmp_path / "r.tg", "-f", "json").json == direct


def test_the_reference_as_a_system_and_wild_ratings_are_pointed_out(correlate):
    records = [r | {"hypothesis": r["references"][0]} if r["system"] == "a" else r for r in rows()]
    records[-1]["ratings"] = {"q": [9, 9, 111111]}
    assert "a is the reference itself" in correlate(records).err
    assert "--raters median" in correlate(records).err
    remedied = correlate(records, "--exclude", "a", "--raters", "median").err
    assert "itself" not in remedied
    assert "far out" not in remedied


def test_a_tie_between_better_and_worse_is_discordant(correlate):
    pairs = [("a b", "a x"), ("a b", "x x"), ("a x", "a b"), ("a x", "x b"), ("a x", "x x")]
    records = [{"id": 1, "references": ["a b"], "better": a, "worse": b} for a, b in pairs]
    for found in correlate(records, "-m", "rouge1,wer").json["correlations"]:
        assert found["darr"] == {"tau": 0.2, "concordant": 3, "discordant": 2, "interval": None}


def test_published_figures(cli, data):
    def result(path, *flags):
        return cli("correlate", data / path, *flags, "--samples", 100, "-f", "json").json

    darr = entry(result("wmt19-darr-kk-en/pairs.jsonl.gz", "-m", "chrf"))["darr"]
    assert darr["tau"] == pytest.approx(0.322985, abs=5e-7)
    found = result("wmt17-da/rated.jsonl", "--outside", "moverscore", "--by", "lp")
    assert entry(found, level="segment", group="cs-en")["pearson"] == pytest.approx(0.670, abs=5e-4)
    found = result("bagel/rated.jsonl", "-m", "rouge1:stem=true", "--rating", "informativeness")
    assert entry(found, level="segment")["spearman"] == pytest.approx(0.235, abs=1e-3)
    found = result("realsumm/rated.jsonl.gz", "-m", "rouge1:measure=recall,stem=true")
    assert entry(found, level="item")["spearman"] == pytest.approx(0.502, abs=1e-3)


def judged(name, i):
    return MEANS[SYSTEMS.index(name), i]


def test_a_top_level_list_of_raters_can_be_named(correlate):
    nested = correlate(rows(), "-m", "bleu").json
    flat = [row | row["ratings"] for row in rows()]
    for row in flat:
        del row["ratings"]
        row["q"] = [*row["q"], None]
    found = correlate(flat, "-m", "bleu", "--rating", "q").json
    assert (found["correlations"], found["warnings"]) == (
        nested["correlations"],
        nested["warnings"],
    )


def documented(size):
    """Every document says one thing `size` times over."""
    return [
        row | {"id": f"{row['id']}.{k}", "doc": row["id"]} for row in rows() for k in range(size)
    ]


def test_repeats_within_a_document_add_no_certainty(correlate):
    flags = ("-m", "bleu,chrf", "--darr", "1", "--samples", "200")
    once, repeated = (correlate(own, *flags).json for own in (rows(), documented(4)))
    by_item = correlate(documented(4), *flags, "--unit", "item").json
    for level in ("segment", "item"):
        a, b, c = (entry(own, metric="bleu", level=level) for own in (once, repeated, by_item))
        assert (a["unit"], b["unit"], c["unit"]) == ("item", "document", "item")
        assert b["interval"] == pytest.approx(a["interval"])
        assert np.ptp(c["interval"]) < 0.7 * np.ptp(a["interval"])
    assert b["darr"]["interval"] == pytest.approx(a["darr"]["interval"])
    p_values = [[pair["p_value"] for pair in own["pairs"][:2]] for own in (once, repeated)]
    assert p_values[1] == pytest.approx(p_values[0])


def test_a_few_documents_fall_back_to_items(correlate):
    plain = correlate(rows(), "-m", "bleu").json
    found = correlate([row | {"doc": row["half"]} for row in rows()], "-m", "bleu").json
    assert found["correlations"] == plain["correlations"]
    assert any("Fewer than 10 documents" in warning for warning in found["warnings"])


def test_dimensions_are_never_pooled_silently(with_file):
    cells = [(name, i) for name in SYSTEMS for i in range(12)]
    lines = [f"{s},{i + 1},{d},{judged(s, i) if d == 'q' else i},1" for s, i in cells for d in "qr"]
    found = with_file("a.csv", ["system,id,dimension,ann,bob", *lines]).json
    expected = with_file(
        "b.csv", ["system,id,q", *(f"{s},{i + 1}.0,{judged(s, i)}" for s, i in cells)]
    )
    own = entry(found, rating="q/ann", level="segment")
    assert three(own) == three(entry(expected.json, level="segment"))
    pooled = with_file("c.csv", ["system,id,facet,ann,bob", *lines]).json
    assert any("differ in 'facet'" in warning for warning in pooled["warnings"])


def test_a_join_that_may_be_shifted_is_flagged(with_file):
    lines = [f"{s},{i},{judged(s, i)},{OUTPUTS[s][i]}" for s in SYSTEMS for i in range(1, 12)]
    found = with_file("a.csv", ["system,id,q,note", *lines]).json
    assert any("might count from 0" in warning for warning in found["warnings"])
    assert "hold other outputs" in with_file("b.csv", ["system,id,q,hypothesis", *lines]).refusal


def test_a_shuffled_series_is_refused(run):
    pandas = pytest.importorskip("pandas")
    ratings = {
        name: pandas.Series(own).sort_values() for name, own in zip(SYSTEMS, MEANS, strict=True)
    }
    with pytest.raises(tg.InputError, match="order of the segments"):
        run.correlate({"q": ratings})


@pytest.mark.parametrize("ids", [[f"s{i}" for i in range(12)], list(range(11, -1, -1))])
def test_a_pivot_table_that_sorted_the_ids_is_not_read_by_position(ids):
    pandas = pytest.importorskip("pandas")
    run = tg.evaluate(OUTPUTS, REFERENCES, "bleu", ids=list(map(str, ids)))
    plain = pandas.DataFrame(MEANS.T, columns=SYSTEMS)
    pivot = plain.set_axis(ids).rename_axis("id").sort_index()
    with pytest.raises(tg.InputError, match="order of the segments"):
        run.correlate(pivot)
    by_id, in_order = (run.correlate(given).get("bleu") for given in (pivot.to_dict(), plain))
    assert by_id.pearson == in_order.pearson > 0.5


def test_pairs_are_resampled_by_document(correlate):
    def pairs(copies):
        return [
            {"references": [text], "source": f"{i}.{k}", "doc": f"{i:02}"}
            | {"better": OUTPUTS["b"][i], "worse": OUTPUTS["c"][i]}
            for i, text in enumerate(REFERENCES)
            for k in range(copies)
        ]

    once, repeated = (entry(correlate(pairs(n), "-m", "chrf").json) for n in (1, 5))
    assert (repeated["n"], repeated["unit"]) == (60, "document")
    assert repeated["darr"]["interval"] == pytest.approx(once["darr"]["interval"])


def test_records_may_say_that_lower_is_better(cli, write, tmp_path):
    words = ["rain", "fell", "on", "the", "hills", "all", "night"]
    rows = [
        {"id": n, "hypothesis": " ".join(words[:n]), "references": [" ".join(words)]}
        | {"ratings": {"omissions": [7 - n], "quality": [n]}}
        for n in range(1, 8)
    ]
    plain = write("plain.jsonl", list(map(json.dumps, rows)))
    mark = {"lower_is_better": ["omissions"]}
    marked = write("marked.jsonl", [json.dumps(row | mark) for row in rows])
    for rating, flags in (("omissions", ["--lower", "omissions"]), ("quality", [])):
        asked = "-m", "chrf", "--rating", rating, "--samples", "100", "--format", "json"
        told = cli("correlate", plain, *asked, *flags).json
        assert cli("correlate", marked, *asked).json["settings"] == told["settings"]
    asked = "--rating", "omissions", "--samples", "100", "--format", "json"
    assert cli("score", marked, "-m", "chrf", "-o", tmp_path / "run.tg").status == 0
    for inputs in ([tmp_path / "run.tg"], [plain, "-m", "chrf", "--ratings", marked]):
        assert cli("correlate", *inputs, *asked).json["settings"]["lower"] == ["omissions"]
    assert cli("report", marked, "-m", "chrf", "-o", tmp_path / "r.html").status == 0
    assert "Lower is better for omissions" in (tmp_path / "r.html").read_text(encoding="utf-8")
