"""Simulated ratings as crowd platforms, survey tools and spreadsheets write them."""

import json

import pytest

from tests.support.rating_tables import CELLS, LONG, RATERS, WINS, WORDS

MTURK = "HITId,Reward,MaxAssignments,WorkerId,AssignmentStatus,Input.id,Input.system,Input.bleu"
NAMES = [f"Q{i}_{s}" for i, s in CELLS]
ANSWERS = [",".join(str(own[k]) for own in CELLS.values()) for k in range(2)]


def batch(header, answer):
    rows = [(*row, "Approved") for row in LONG] + [("1", "a", "spammer", 1, "Rejected")]
    lines = (f"H{i}{s},$0.05,3,{r},{state},{i},{s},0.{v},{answer(v)}" for i, s, r, v, state in rows)
    return [f"{MTURK},{header}", *lines]


def ticks(value):
    return {str(k): k == value for k in range(1, 6)}


LAYOUTS = {
    "mturk": [batch("Answer.fluency", str)],
    "mturk radio buttons": [
        batch(
            ",".join(f"Answer.fluency.{k}" for k in ticks(1)),
            lambda v: ",".join(map(json.dumps, ticks(v).values())),
        )
    ],
    "mturk crowd form": [
        batch(
            "Answer.taskAnswers",
            lambda v: '"' + json.dumps([{"fluency": ticks(v)}]).replace('"', '""') + '"',
        )
    ],
    "qualtrics": [
        [
            f"StartDate,EndDate,Status,Progress,ResponseId,{','.join(NAMES)}",
            "Start Date,End Date,Response Type,Progress,Response ID" + ",How fluent?" * 6,
            ",".join(['"{""ImportId"":""x""}"'] * 11),
            "2024-01-01,2024-01-01,Survey Preview,100,R_9,1,1,1,1,1,1",
            *(f"2024-01-01,2024-01-01,IP Address,100,R_{k},{ANSWERS[k]}" for k in range(2)),
        ],
        *("--columns", "Q{item}_{system}", "--rating", "fluency"),
    ],
    "a form without names": [
        [
            "Timestamp," + ",".join(f"Text {i}: rate its fluency [{s}]" for i, s in CELLS),
            *(f"2024/01/01 10:00,{row}" for row in ANSWERS),
        ],
        *("--columns", "Text {item}: * its {rating} [{system}]"),
    ],
    "lettered": [
        ["id,rater,model_a,model_b,fluency_a,fluency_b"]
        + [
            f"{i},{r},{x},{y},{CELLS[i, x][k]},{CELLS[i, y][k]}"
            for i, (x, y) in zip("123", ("ab", "ba", "ab"), strict=True)
            for k, r in enumerate(RATERS)
        ]
    ],
    "captions": [
        ["item,condition,participant,fluency"]
        + [f"{i},{s},{r},{v} - {WORDS[v - 1]}" for i, s, r, v in LONG]
    ],
    "means beside and below": [
        [
            "id,system,Ann,Bob,Mean",
            *(f"{i},{s},{x},{y},{(x + y) / 2}" for (i, s), (x, y) in CELLS.items()),
            "Average,,2.8,3.5,3.2",
        ],
        *("--columns", "raters", "--rating", "fluency"),
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(results, layout):
    found = results("r.csv", *LAYOUTS[layout])
    means = {s["name"]: s["ratings"]["fluency"]["mean"] for s in found["systems"]}
    assert means == pytest.approx({"a": 25 / 6, "b": 13 / 6})
    assert list(found["questions"]) == ["fluency"]
    assert [r["pages"] for r in found["raters"] if r["excluded"] is None] == [6, 6]


@pytest.mark.parametrize(
    "lines",
    [
        ["id,model_a,model_b,winner_model_a,winner_model_b,winner_tie"]
        + [f"{i},a,b,{int(w == 'a')},{int(w == 'b')},0" for i, w, _ in WINS],
        ["id,system_a,system_b,preference", "0,a,b,NA"]
        + [f"{i},{x},{w},Right is better" for i, w, x in WINS],
        ["id,condition,winner,loser", *(f"{i},paid,{w},{x}" for i, w, x in WINS)],
        ["id,preference", *(f"{i},{w}" for i, w, _ in WINS)],
    ],
)
def test_preferences(results, lines):
    own = {s["name"]: s["ratings"]["preference"] for s in results("p.csv", lines)["systems"]}
    assert (own["a"]["mean"], own["a"]["ratings"]) == (0.75, 4)


def test_a_column_of_choices_for_each_question(results):
    lines = ["id,turn,system_a,system_b,style,facts", "1,1,x,y,A,tie", "2,2,y,x,B,A"]
    own = {s["name"]: s["ratings"] for s in results("p.csv", lines)["systems"]}["x"]
    assert {name: found["mean"] for name, found in own.items()} == {"style": 1, "facts": 0.25}


def test_a_system_that_never_lost_beats_every_other(results):
    rows = [
        f"{i},{a},{b},{a if a == 'v' or i % 2 else b}"
        for i in range(12)
        for k, a in enumerate("vwxyz")
        for b in "vwxyz"[k + 1 :]
    ]
    pairs = results("p.csv", ["id,system_a,system_b,winner", *rows])["pairs"]
    assert [pair["winner"] for pair in pairs] == ["v"] * 4 + [None] * 6


def test_one_plain_decimal_comma_settles_the_others(results):
    (system,) = results("r.csv", ["id;system;q", "1;a;4,125", "2;a;3,5"])["systems"]
    assert system["ratings"]["q"]["mean"] == 3.8125


def column(name, cells):
    return [f"id,system,{name}", *(f"{k // 2},{'ab'[k % 2]},{c}" for k, c in enumerate(cells))]


@pytest.mark.parametrize(
    ("lines", "warning"),
    [
        (column("q", [1, 2, 4, 5, -99, -99, 3]), "2 ratings of -99"),
        (column("q", [1, 2, 4, 5, 44, 3]), "1 rating of 44"),
        (column("fluency_rank", [1, 2, 2, 1]), "--lower fluency_rank"),
        (column("q,tone", ["1,good", "2,bad", "3,bad", "4,good"] * 2), "'tone' held words"),
        (["id,system_a,system_b,winner", "1,A,B,A", "2,B,A,A"], "name or a place"),
        (["id,system,name,score", "1,a,Ann,4", "1,a,Bob,3"], "--field rater=name"),
    ],
)
def test_doubts_are_announced(results, lines, warning):
    assert warning in " ".join(results("r.csv", lines)["warnings"])


@pytest.mark.parametrize("cells", [[-1, 0, 1, 2, 3], [1, 3, 5, 7, 9], [0, 40, 70, 99, 55]])
def test_the_end_of_a_scale_is_no_code(results, cells):
    assert "far from" not in " ".join(results("r.csv", column("q", cells))["warnings"])


@pytest.mark.parametrize(
    ("lines", "flags", "message"),
    [
        (column("q", [4, 5, "no"]), [], "line 4: 'no' is not on the scale"),
        (column("q", ["few", "many", "None"]), ["--labels", "many,few"], "'none' is not on"),
        (column("q", [4, 5, "4 - or 5"]), [], "not a finite number"),
        (["id,system_a,system_b,gap", "1,x,y,-2"], [], "no field says which won"),
        (["id,system_a,system_b,gap", "1,x,y,-2"], ["--rating", "gap"], "'-2' chooses none"),
        (column("q", [4]), ["--columns", "rows"], "or a pattern"),
        (column("q", [4]), ["--columns", "{item}{item}"], "or a pattern"),
        (column("q", [4]), ["--columns", "Z{item}"], "No column"),
    ],
)
def test_refusals(cli, write, lines, flags, message):
    assert message in cli("study", "results", write("r.csv", lines), *flags).refusal


def test_other_commands_read_a_batch(cli, write):
    outputs = [
        {"id": i, "system": s, "hypothesis": " ".join(WORDS[: own[0]]), "references": ["bad fair"]}
        for (i, s), own in CELLS.items()
    ]
    rows = write("o.jsonl", outputs)
    answers = write("batch.csv", batch("Answer.fluency", str))
    found = cli("correlate", rows, "-m", "chrf", "--ratings", answers, "-f", "json").json
    assert {row["rating"] for row in found["correlations"]} == {"fluency"}
