"""Editing the study file never changes what a rating was of, and old databases open."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.simulated_study import WORDS, install, room_for, study_of
from textgauge import InputError
from textgauge.study.design.file import load_study
from textgauge.study.store.database import transaction, value
from textgauge.study.store.raters import Refused
from textgauge.study.store.reading import read_study

HERE = Path(__file__).parent


@pytest.fixture
def rated(tmp_path):
    path = tmp_path / "study.toml"
    with room_for(study_of(items=2), path) as room:
        room.finish("rater-1")
    return path


@pytest.mark.parametrize(
    ("edited", "named"),
    [
        (study_of("direct", 2), "`protocol`"),
        (study_of(items=2, show=[]), "`show`"),
        (
            study_of(
                items=2, questions=[{"name": "quality", "text": "New?", "labels": [*"abcde"]}]
            ),
            "How good",
        ),
        (study_of(items=1), "'seg-1'"),
        (study_of(items=2, words=WORDS | {"sys-good": "other"}), "is splendid"),
        (
            study_of(items=2, words=dict(zip(reversed(WORDS), WORDS.values(), strict=True))),
            "'seg-0'",
        ),
    ],
)
def test_what_was_rated_cannot_change(rated, edited, named):
    before = read_study(rated)
    with pytest.raises(InputError, match=named):
        install(edited, rated)
    after = read_study(rated)
    assert (after.items, after.questions) == (before.items, before.questions)
    assert after.judgements == before.judgements
    assert "has changed since it was last served" in after.warnings[-1]


def test_a_study_can_grow_and_new_instructions_are_noted(rated):
    before = read_study(rated)
    grown = study_of(
        items=3, instructions="Be strict.", assignment={"links": 4, "raters_per_item": 4}
    )
    assert "instructions" in install(grown, rated)[0]
    with room_for(grown, rated) as room:
        assert [len(room.finish(name)) for name in ("rater-1", "rater-4")] == [3, 9]
    after = read_study(rated)
    assert after.judgements[:6] == before.judgements
    assert "instructions were changed" in after.warnings[0]


def test_too_few_raters_are_warned_of(tmp_path):
    (warning,) = install(study_of(assignment={"links": 2}), tmp_path / "study.toml")
    assert "only 24 of the 36 ratings" in warning


def test_a_page_shown_before_an_edit_cannot_be_answered_after_it(tmp_path):
    path = tmp_path / "study.toml"
    with room_for(study_of(), path) as room:
        stale, tokens = room.view("rater-1"), room.tokens
    with room_for(study_of(words={"other": "splendid"}), path) as room:
        assert room.tokens == tokens
        assert room.view("rater-1")["position"] == 1
        with pytest.raises(Refused):
            room.answer("rater-1", stale)


def test_how_raters_were_paid_can_be_written_down_afterwards(rated):
    rated.write_bytes(rated.read_bytes().replace(b'payment = ""', b'payment = "Unpaid"'))
    ratings = read_study(rated)
    assert ratings.conduct.payment == "Unpaid"
    assert not any("has changed" in warning for warning in ratings.warnings)


def test_format_1_opens_and_goes_on(tmp_path):
    for name in ("format-1.toml", "format-1.db"):
        shutil.copy(HERE / name, tmp_path)
    path = tmp_path / "format-1.toml"
    ratings = read_study(path)
    found = {(j.item, *j.systems): (j.value, len(j.spans)) for j in ratings.counted("esa")}
    assert found == {
        ("seg-0", "sys-good"): (90, 0),
        ("seg-0", "sys-fair"): (50, 1),
        ("seg-0", "sys-poor"): (25, 1),
    }
    assert [j.value for j in ratings.history] == [75]
    assert {j.kind for j in ratings.judgements} == {"ordinary", "attention", "degraded", "repeat"}
    assert [(e.rater, e.reason) for e in ratings.exclusions] == [("rater-2", "simulated")]
    with room_for(load_study(path), path) as room:
        assert len(room.finish("rater-3")) >= 3


@pytest.mark.parametrize(
    ("whole", "damaged"),
    [
        (b'[{"value": 4}]', b'[{"value": 4]]'),
        (b'[{"value": 4}]', b'[{"spans": 4}]'),
        (b'[{"value": 4}]', b'[{"value":[]}]'),
        (b"CREATE TABLE keys", b"CREATE \xffABLE keys"),
    ],
)
def test_a_damaged_database_is_refused(rated, whole, damaged):
    file = rated.with_suffix(".db")
    file.write_bytes(file.read_bytes().replace(whole, damaged))
    with pytest.raises(InputError, match="restore a copy"):
        read_study(file)


def test_a_database_in_a_read_only_folder_is_read_without_a_log(rated, monkeypatch):
    file = rated.with_suffix(".db").rename(rated.with_name("odd ?#%.db"))
    monkeypatch.setattr("os.access", lambda *_: False)
    with transaction(file) as db:
        assert value(db, "SELECT count(*) FROM ratings") == 6
        assert not list(file.parent.glob("*-wal"))


def test_other_databases_are_refused(rated, write):
    with closing(sqlite3.connect(rated.with_suffix(".db"))) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="Upgrade textgauge"):
        read_study(rated)
    with pytest.raises(InputError, match="not a database"):
        read_study(write("text.db", "Some words. " * 50))
    with pytest.raises(InputError, match="study serve"):
        read_study(write("unserved.toml", ""))
    with closing(sqlite3.connect(write("other.db", ""))) as db:
        db.execute("CREATE TABLE other (x)")
    with pytest.raises(InputError, match="not the database of a study"):
        install(study_of(), rated.with_name("other.toml"))
