"""`study create`, and the file that it writes."""

import json
from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import example
from tests.support.simulated_study import study_of, write_records
from textgauge import InputError
from textgauge.study.design import wording
from textgauge.study.design.checks import checks_due
from textgauge.study.design.file import load_study, save_study
from textgauge.study.design.tasks import Planner

AWKWARD = "a \"'\\#=[],\0\t\r\n\x1b\x7f\x85\u2028😀א"
FILES = [example.FOLDER / "outputs", "-r", example.FOLDER / "reference1.txt"]


@pytest.fixture
def create(cli, tmp_path):
    def created(*arguments):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.toml"
        cli("study", "create", *arguments, "-o", path, "--format", "json").json  # noqa: B018
        return load_study(path)

    return created


def test_a_run_and_its_files_give_the_same_seeded_sample(cli, create, tmp_path):
    files = [*FILES, "--tables", example.FOLDER / "tables.jsonl"]
    cli("score", *files, "-o", tmp_path / "run.tg")
    study = create(tmp_path / "run.tg", "--items", 5)
    assert study == create(*files, "--items", 5)
    assert (study.show, len(study.items), study.methods.sampled_from) == (["table"], 5, 24)
    for item in study.items:
        assert item.id == str(item.line)
        assert item.outputs == {
            name: texts[item.line - 1] for name, texts in example.SYSTEMS.items()
        }
    assert study.items != create(*files, "--items", 5, "--seed", 1).items
    larger = create(*files, "--items", 9)
    assert all(item in larger.items for item in study.items)


@pytest.mark.parametrize(
    ("flags", "warned"), [((), 0), (("--items", 24), 0), (("--items", 100), 1)]
)
def test_asking_for_more_items_than_there_are_is_a_warning(cli, tmp_path, flags, warned):
    found = cli("study", "create", *FILES, *flags, "-o", tmp_path / "s.toml", "-f", "json").json
    assert sum("only 24 segments" in warning for warning in found["warnings"]) == warned


def test_typicality_hides_the_reference_among_the_systems(create):
    study = create(*FILES, "--protocol", "typicality", "--system", "terse")
    assert (study.show, len(study.questions[0].labels)) == ([], 6)
    assert study.items[3].outputs == {
        "terse": example.SYSTEMS["terse"][3],
        "human": example.REFERENCES[3][0],
    }
    assert study.items[3].references == []


def test_questions_are_ready_or_the_users_own(create):
    study = create(*FILES, "-q", ",".join(wording.CRITERIA), "-q", "wit=Is it witty, really?")
    assert [question.name for question in study.questions] == [*wording.CRITERIA, "wit"]
    assert study.questions[-1].text == "Is it witty, really?"
    assert study.show == ["references"]
    assert create(*FILES, "-q", "fluency").show == []


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["-q", "fluent"], "Did you mean 'fluency'"),
        (["--system", "ters"], "Did you mean 'terse'"),
        (["--protocol", "pyramid"], "content units"),
        (["--protocol", "pairwise", "--system", "terse"], "2 systems"),
        (["--show", "references, source"], "no item has"),
        (["--protocol", "esa", "-q", "fluency"], "its own question"),
        (["--completion-code", "\udcff"], "UTF-8"),
        (["--raters", 2], "--raters-per-item"),
        (["-o", "study.json"], ".toml"),
    ],
)
def test_refusals(cli, tmp_path, monkeypatch, arguments, said):
    monkeypatch.chdir(tmp_path)
    assert said in cli("study", "create", *FILES, *arguments).refusal
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["study.toml", "study.db"])
def test_an_existing_study_is_never_replaced(cli, write, name):
    path = write(name, "precious")
    assert "exists" in cli("study", "create", *FILES, "-o", path.with_suffix(".toml")).refusal
    assert path.read_text() == "precious"


def test_systems_are_joined_by_id(cli, create, tmp_path, write):
    rows = write_records(tmp_path / "all.jsonl", 3).read_text().splitlines()
    study = create(write("some.jsonl", rows[:0:-1]))
    assert {item.id: len(item.outputs) for item in study.items} == {
        "seg-0": 2,
        "seg-1": 3,
        "seg-2": 3,
    }
    assert all(
        f"Report {item.id[-1]}" in text for item in study.items for text in item.outputs.values()
    )
    clash = [*rows[1:], json.dumps(json.loads(rows[0]) | {"source": "Another"})]
    assert (
        "source"
        in cli("study", "create", write("clash.jsonl", clash), "-o", tmp_path / "c.toml").refusal
    )


def test_warnings_speak_of_the_study_and_not_of_scores(cli, tmp_path, write):
    rows = write_records(tmp_path / "all.jsonl", 3).read_text().splitlines()[:-1]
    records = [json.loads(row) for row in rows]
    for record in records[::3]:
        record["references"] = [record["hypothesis"]]
    arguments = "-q", "wit=Witty?", "--show", "references", "-o", tmp_path / "s.toml"
    said = cli("study", "create", write("r.jsonl", records), *arguments).err
    for phrase in ("no output from sys-poor", "references for 3", "of sys-good are", "'wit'"):
        assert phrase in said
    assert "scores" not in said


@settings(max_examples=30)
@given(
    st.lists(
        st.text(AWKWARD) | st.sampled_from(['"""', "a\r\nb", "[\n  1,\n  2,\n  ]", "\ufeff"]),
        min_size=4,
        max_size=4,
    )
)
def test_any_text_survives_the_file(tmp_path, texts):
    item = {"id": "x", "source": "s", "table": [texts[:3], texts[2:]], "context": texts[:2]}
    study = study_of(items=1).model_dump() | {
        "items": [item | {"outputs": {"k" + texts[0]: texts[1]}}]
    }
    study = type(study_of()).model_validate(study)
    save_study(study, tmp_path / "study.toml")
    assert load_study(tmp_path / "study.toml").items == study.items


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("format = 1", "format = 2", "Upgrade textgauge"),
        ("format = 1", "format = ", "line 4"),
        ("format = 1", "", "`format` is missing"),
        ("raters_per_item", "raters_per_itme", "Did you mean 'raters_per_item'"),
        ("links = 3", 'links = "3"', "`assignment links` is '3'"),
        ("links = 3", "links = 0", "Nobody could rate"),
        ("hold_minutes = 30", "hold_minutes = nan", "hold_minutes"),
        pytest.param("hold_minutes = 30", f"hold_minutes = {'9' * 5000}", "TOML", id="digits"),
        ('"seg-1"', '"seg-0"', "2 items have the id 'seg-0'"),
        ('completion_url = ""', 'completion_url = "javascript:x"', "https://"),
        ('"likert"', '"mqm"', "severities"),
        ("{answer}", "two", "{answer}"),
    ],
)
def test_a_faulty_file_is_refused_with_the_place(tmp_path, old, new, said):
    path = tmp_path / "study.toml"
    save_study(study_of(checks={"attention": 0.1}), path)
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
    with pytest.raises(InputError) as refusal:
        load_study(path)
    assert said in str(refusal.value)


@pytest.mark.parametrize(("systems", "size", "sets"), [(9, 2, 9), (16, 4, 8), (6, 5, 3), (5, 3, 9)])
def test_sets_are_balanced_within_items_and_across_the_study(systems, size, sets):
    words = {f"s{i:02}": "word" for i in range(systems)}
    study = study_of("ranking", 60, words, comparison={"size": size, "sets_per_item": sets})
    planner, meetings = Planner(study), Counter()
    for item in study.items:
        tasks = planner.tasks(item)
        assert len(set(tasks)) == sets
        shown = Counter(system for task in tasks for system in set(task))
        assert (len(shown), shown.total()) == (systems, size * sets)
        assert max(shown.values()) - min(shown.values()) <= 2
        meetings.update(pair for task in tasks for pair in combinations(task, 2))
    assert len(meetings) == systems * (systems - 1) // 2
    assert max(meetings.values()) - min(meetings.values()) <= 5


def test_checks_come_at_their_rate_and_at_no_fixed_place():
    study = study_of(checks={"attention": 0.05})
    due = [checks_due(study, "secret", done)["attention"] for done in range(401)]
    assert due == sorted(due)
    assert due[::20] == list(range(21))
    assert len({due.index(count) % 20 for count in range(1, 21)}) > 8
