"""The same simulated ratings give the same results, however they are laid out."""

import itertools

import pytest

from tests.support.rating_tables import CELLS, LONG, RATERS, WINS, WORDS

ACROSS = [
    f"{i},{r},{CELLS[i, 'a'][k]},{CELLS[i, 'b'][k]}" for i in "123" for k, r in enumerate(RATERS)
]


def nested(cell, **more):
    return [{"id": i, "system": s, "ratings": cell(own), **more} for (i, s), own in CELLS.items()]


def by_rater(header):
    return [header, *(f"{i},{s},{x},{y}" for (i, s), (x, y) in CELLS.items())]


LAYOUTS = {
    "lists": ("r.jsonl", nested(lambda v: {"fluency": v}, raters=RATERS)),
    "lists by place": ("r.jsonl", nested(lambda v: {"fluency": v}), "--same-raters"),
    "raters by rating": ("r.jsonl", nested(lambda v: {"fluency": v}, raters={"fluency": RATERS})),
    "by rater": ("r.jsonl", nested(lambda v: {"fluency": dict(zip(RATERS, v, strict=True))})),
    "objects": (
        "r.jsonl",
        nested(lambda v: [{"worker": r, "fluency": x} for r, x in zip(RATERS, v, strict=True)]),
    ),
    "long": (
        "r.csv",
        ["id,item,system,annotator,criterion,score"]
        + [f"{n},{i},{s},{r},fluency,{v}" for n, (i, s, r, v) in enumerate(LONG)],
    ),
    "wide": ("r.tsv", ["id\tmodel\tWorkerId\tfluency", *("\t".join(map(str, r)) for r in LONG)]),
    "decimal commas": (
        "r.csv",
        ["id;system;rater;fluency", *(f"{i};{s};{r};{v},0" for i, s, r, v in LONG)],
    ),
    "named fields": (
        "r.csv",
        ["nr,engine,who,fluency", *(",".join(map(str, row)) for row in LONG)],
        *("--field", "item=nr", "--field", "system=engine", "--field", "rater=who"),
    ),
    "words": (
        "r.csv",
        ["id,system,rater,fluency", *(f"{i},{s},{r},{WORDS[v - 1]}" for i, s, r, v in LONG)],
        *("--labels", ",".join(WORDS)),
    ),
    "raters across": ("r.csv", by_rater("id,system,rater1,rater2"), "--rating", "fluency"),
    "ratings and raters across": ("r.csv", by_rater("id,system,fluency_r1,fluency_r2")),
    "people across": (
        "r.csv",
        by_rater("id,system,Ann,Bob"),
        *("--columns", "raters", "--rating", "fluency"),
    ),
    "systems across": (
        "r.csv",
        ["id,rater,a,b", *ACROSS],
        *("--columns", "systems", "--rating", "fluency"),
    ),
    "numbered": (
        "r.csv",
        ["id,rater,fluency1,fluency2,sys1,sys2", *(f"{row},a,b" for row in ACROSS)],
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(results, layout):
    found = results(*LAYOUTS[layout])
    means = {s["name"]: s["ratings"]["fluency"]["mean"] for s in found["systems"]}
    assert means == pytest.approx({"a": 25 / 6, "b": 13 / 6})
    values = [value for *_, value in LONG]
    expected = sum((x - y) ** 2 for x, y in itertools.permutations(values, 2)) / (12 * 11)
    observed = sum((x - y) ** 2 for x, y in CELLS.values()) / 6
    assert found["agreement"]["fluency"]["alpha"] == pytest.approx(1 - observed / expected)
    assert [rater["pages"] for rater in found["raters"]] == [6, 6]


@pytest.mark.parametrize(
    "lines",
    [
        ["id,winner,loser", *map(",".join, WINS)],
        [
            "id,model_a,model_b,winner",
            *(f"{i},b,a,{'model_b' if w == 'a' else 'model_a'}" for i, w, _ in WINS),
        ],
        ["id,system1,system2,choice", *(f"{i},{w},{x},1" for i, w, x in WINS)],
        ["id,system,rank", *(f"{i},{s},{k}" for i, *own in WINS for k, s in enumerate(own))],
        ["id,system_a,system_b,best,worst", *(f"{i},a,b,{w},{x}" for i, w, x in WINS)],
    ],
)
def test_preferences(results, lines):
    own = {s["name"]: s["ratings"]["preference"] for s in results("p.csv", lines)["systems"]}
    assert own["a"]["mean"] == 0.75
    assert own["a"]["strength"] - own["b"]["strength"] == pytest.approx(1.0986123)  # log 3


MQM = [
    "system\tdoc\tseg_id\trater\tsource\ttarget\tcategory\tseverity",
    'a\td\t1\tr\tEin Hund.\t"A <v>cat</v>.\tAccuracy/Mistranslation\tMajor',
    'a\td\t1\tr\tEin Hund.\t"A cat<v>.</v>\tFluency/Punctuation\tMinor',
    "a\td\t2\tr\tJa.\tYes.\tNo-error\tNo-error",
    "b\td\t1\tr\tEin Hund.\t<v>Ein Hund.</v>\tNon-translation!\tMajor",
    "b\td\t2\tr\t<v>Ja</v>.\t.\tAccuracy/Omission\tMinor",
]


def test_mqm_weights(results):
    def means(*flags):
        return [s["ratings"]["mqm"]["mean"] for s in results("m.tsv", MQM, *flags)["systems"]]

    assert means() == [-5.1 / 2, -26 / 2]
    assert means("--weight", "Major=10", "--weight", "minor/accuracy=2") == [-10.1 / 2, -27 / 2]


def test_presence_labels_are_weighted_and_voted(results):
    record = {"id": 1, "system": "a", "units": ["x", "y"], "unit_weights": [3, 1]}
    (system,) = results("p.jsonl", [record | {"unit_labels": [[1, 1, 0], [0, 0, 1]]}])["systems"]
    assert system["ratings"]["pyramid"]["mean"] == pytest.approx((3 + 3 + 1) / 12)
    assert system["ratings"]["pyramid"]["majority"] == 0.75


@pytest.mark.parametrize(
    ("lines", "mean", "warning"),
    [
        (["id,system,q", "1,a,4", "2,A,2"], 4, "'a' and 'A' were taken to be different systems"),
        (["id,system,q,length", "1,a,4,20"], 4, "'length' held numbers"),
        (["id,system,q,what", "1,a,4,style", "1,a,2,facts"], 3, "differ in 'what'"),
        (["id,system,rater,q,excluded", "1,a,x,4,", "2,a,x,1,true"], 4, "such as line 3"),
        (["id,task_id,system,q", "1,t,a,4", "2,t,a,4", "3,u,a,1"], 3, "--field item=task_id"),
        (["id,system,output,q", "1,a,Yes.,4", "1,a,No.,2"], 3, "different texts"),
        (["system,source,q", "a,x,4", "a,x,4", "a,y,1"], 2.5, "the same 'source'"),
    ],
)
def test_guesses_are_announced(results, lines, mean, warning):
    found = results("r.csv", lines)
    assert found["systems"][0]["ratings"]["q"]["mean"] == mean
    assert warning in " ".join(found["warnings"])


def test_faults_in_other_ratings_and_in_raters_stop_nothing(results):
    record = {"id": 1, "ratings": {"q": [1, 2], "note": "fine"}, "raters": ["x"]}
    found = results("r.jsonl", [record], "--rating", "q")
    assert (found["systems"][0]["ratings"]["q"]["mean"], found["raters"]) == (1.5, [])
    assert "who gave those is not known" in found["warnings"][0]


def test_a_gap_in_a_list_keeps_the_other_raters_in_place(results):
    record = {"id": 1, "system": "a", "ratings": {"q": [None, 4]}, "raters": ["x", "y"]}
    assert [rater["rater"] for rater in results("r.jsonl", [record])["raters"]] == ["y"]


def test_same_raters_holds_for_presence_labels(results):
    record = {"id": 1, "system": "a", "unit_labels": [[1, 0], [1, 1]]}
    raters = results("p.jsonl", [record], "--same-raters")["raters"]
    means = {rater["rater"]: rater["ratings"]["pyramid"]["mean"] for rater in raters}
    assert means == {"rater1": 1, "rater2": 0.5}


ERRORS = "id,system,rater,severity,excluded"
RANKS = "id,system,rater,rank,excluded"


@pytest.mark.parametrize(
    ("name", "lines", "mean"),
    [
        *(
            (
                "r.jsonl",
                [
                    {"id": 1, "system": "a", "ratings": {"q": [4, 4]}, "raters": ["x", "y"]},
                    {"id": 2, "system": "a", "ratings": {"q": q}, "raters": who, "excluded": True},
                ],
                4,
            )
            for q, who in (([1, 1], ["x", "z"]), ([1], ["z"]), ([1, 1], "z"))
        ),
        ("m.csv", [ERRORS, "1,a,x,minor,", "1,a,x,major,yes", "2,a,x,minor,"], -1),
        ("m.csv", [ERRORS, "1,a,x,major,yes", "1,a,x,minor,", "2,a,x,no-error,"], -0.5),
        ("p.csv", [RANKS, "1,a,x,2,", "1,b,x,3,", "1,c,x,1,yes"], 1),
        ("p.csv", [RANKS, "1,a,x,1,", "1,b,x,2,", "2,a,x,2,", "2,b,x,1,yes"], 1),
    ],
)
def test_a_row_marked_as_excluded_never_counts(results, name, lines, mean):
    found = results(name, lines)
    assert [own["mean"] for own in found["systems"][0]["ratings"].values()] == [mean]
    assert "1 row marked as excluded" in " ".join(found["warnings"])
    assert found["exclusions"] == []


def test_the_errors_of_checks_and_repeats_are_not_added_to_the_outputs(results):
    lines = ["id,system,rater,severity,kind", "1,a,x,minor,ordinary"]
    found = results("m.csv", [*lines, "1,a,x,major,degraded", "1,a,x,minor,repeat"])
    assert found["systems"][0]["ratings"]["mqm"]["mean"] == -1
    assert [(rater["degraded_controls"], rater["repeats"]) for rater in found["raters"]] == [(1, 1)]


@pytest.mark.parametrize(
    ("name", "lines", "flags", "message"),
    [
        ("r.csv", ["id,system,q", "1,a,4", "2,a,3", "3,a,good"], [], "line 4: 'good' in 'q'"),
        ("r.csv", ["id,system,q", "1,a,4", "2,a,inf"], [], "line 3: 'inf'"),
        ("r.csv", ["id;system;q", "1;a;4", "2;a;1,000"], [], "line 3: '1,000'"),
        ("r.csv", ["id,system,q", "1,a,4", "2,,3"], [], "line 3: the system is empty"),
        ("r.csv", ["id,system,q", "1,a,good"], [], "--labels"),
        ("r.csv", ["id,system,fluency", "1,a,4"], ["--rating", "fluncy"], "Did you mean 'fluency'"),
        ("r.csv", ["id,system,q", "1,a,4"], ["--standardize"], "who gave each rating"),
        ("r.csv", ["id,system,q", "1,a,4"], ["--exclude-rater", "x"], "No rater is named"),
        ("r.csv", ["id,system,rater,q", "1,a,x,4"], ["--exclude-rater", "x"], "Every rater"),
        ("r.csv", ["id,system,q", "1,a,4"], ["--scale", "5"], "--scale 1:5"),
        ("r.csv", ["id,system,q", "1,a,4"], ["--weight", "major=2"], "has none"),
        ("r.csv", ["id,system_a,system_b,winner", "1,x,y,z"], [], "'z' chooses none"),
        ("r.csv", ["id,winner,loser", "1,x,x"], [], "different systems"),
        ("m.tsv", [MQM[0], MQM[1].replace("Major", "Grave")], [], "'grave' has no weight"),
        ("r.csv", [], [], "is empty"),
    ],
)
def test_refusals(cli, write, name, lines, flags, message):
    assert message in cli("study", "results", write(name, lines), *flags).refusal
