"""Who is given what, and what is kept of their answers."""

from collections import Counter
from itertools import groupby, pairwise
from random import Random
from typing import get_args

import pytest

from tests.support.simulated_study import merit, room_for, study_of
from textgauge.study.design.answers import BadAnswer
from textgauge.study.judgements import ServedProtocol
from textgauge.study.quality import rater_quality
from textgauge.study.store.raters import Refused, set_exclusion
from textgauge.study.store.reading import read_study


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.toml"


@pytest.mark.parametrize(("links", "wanted"), [(3, 3), (5, 2), (7, 3)])
def test_every_output_gets_its_raters_however_they_take_turns(path, links, wanted):
    study = study_of(items=20, assignment={"links": links, "raters_per_item": wanted})
    with room_for(study, path) as room:
        busy, random = list(room.tokens), Random(links)
        while busy:
            name = random.choice(busy)
            if "done" in (page := room.view(name)):
                busy.remove(name)
            else:
                room.answer(name, page)
        shares = Counter(j.rater for j in read_study(path).judgements)
        assert max(shares.values()) == -(-60 * wanted // links)
        for name in room.tokens:
            room.desk.volunteer(room.rater(name))
            room.finish(name)
    ratings = read_study(path)
    seen = [(j.item, j.systems, j.rater) for j in ratings.judgements]
    assert len(set(seen)) == len(seen)
    assert list(Counter(key[:2] for key in seen).values()) == [wanted] * 60
    assert ratings.warnings == ()


def test_a_rater_sees_the_systems_equally_often_but_not_in_turn(path):
    with room_for(study_of(items=200, assignment={"per_rater": 150}), path) as room:
        merits = [merit(page["texts"][0]) for page in room.finish("rater-1")]
    assert max(Counter(merits).values()) - min(Counter(merits).values()) <= 2
    assert sum(a == b for a, b in pairwise(merits)) > 10


def test_a_slow_rater_is_left_with_tasks_that_are_new_to_them(path):
    with room_for(study_of(items=40, assignment={"links": 3, "raters_per_item": 2}), path) as room:
        for _ in range(20):
            room.answer("rater-3", room.view("rater-3"))
        for _ in range(80):
            for name in ("rater-1", "rater-2"):
                room.answer(name, room.view(name))
        # Blind to who is slow, the others would leave about 13 that this rater has had.
        assert len(room.finish("rater-3")) >= 57


def test_a_long_input_is_read_once_and_its_checks_stay_with_it(path):
    study = study_of(items=30, checks={"attention": 0.1, "degraded": 0.1}).model_dump()
    for item in study["items"]:
        item["source"] *= 100
    with room_for(type(study_of()).model_validate(study), path) as room:
        pages = room.finish("rater-1")
    runs = [list(run) for _, run in groupby(pages, lambda page: page["source"])]
    assert (len(pages), len(runs)) == (108, 30)
    assert {merit(run[0]["texts"][0]) for run in runs} == {1, 2, 3}


def test_sides_are_random(path):
    with room_for(study_of("pairwise", 100), path) as room:
        pairs = [page["texts"] for page in room.finish("rater-1")]
    assert 100 < sum(merit(left) > merit(right) for left, right in pairs) < 200


def test_an_abandoned_item_returns_to_the_pool(path):
    study = study_of(items=1, words={"only": "splendid"}, assignment={"raters_per_item": 1})
    with room_for(study, path) as room:
        held = room.view("rater-1")
        assert room.view("rater-2")["done"]
        room.now += 31 * 60
        assert room.view("rater-1") == held  # nobody else had come for it
        assert room.view("rater-2")["done"]
        room.now += 31 * 60
        assert len(room.finish("rater-2")) == 1
        assert room.view("rater-1")["done"]
        room.answer("rater-1", held)  # from a tab that stayed open
    assert [j.rater for j in read_study(path).judgements] == ["rater-2", "rater-1"]


def test_a_withdrawn_page_comes_back_if_its_task_is_abandoned_again(path):
    words, assignment = {"a": "splendid", "b": "dreadful"}, {"raters_per_item": 1}
    with room_for(study_of("pairwise", 1, words, assignment=assignment), path) as room:
        held = room.view("rater-1")
        room.now += 31 * 60
        room.view("rater-2")
        assert room.view("rater-1")["done"]
        room.now += 31 * 60
        assert room.finish("rater-1") == [held]
    assert read_study(path).warnings == ()


def test_an_exclusion_frees_items_and_can_be_undone(path):
    with room_for(
        study_of(items=1, assignment={"raters_per_item": 1, "per_rater": 9}), path
    ) as room:
        room.finish("rater-1")
        set_exclusion(room.db, "rater-1", "a bot")
        assert read_study(path).counted("quality") == []
        assert room.view("rater-1")["done"]
        room.answer("rater-2", room.view("rater-2"))
        set_exclusion(room.db, "rater-1", None)
        assert room.finish("rater-3") == []
    assert len(read_study(path).counted("quality")) == 4


def test_a_resend_counts_once_and_a_correction_keeps_its_history(path):
    with room_for(study_of(), path) as room:
        page = room.view("rater-1")
        for value, request in [(1, "a"), (1, "a"), (1, "b"), (4, "c"), (1, "a")]:
            assert room.answer("rater-1", page, {"value": value}, request) == 2
        with pytest.raises(Refused):
            room.answer("rater-1", page, {"value": 5}, "a")
        assert room.view("rater-1", 1)["answer"] == [{"value": 4}]
    ratings = read_study(path)
    assert [j.value for j in ratings.judgements] == [4]
    assert [j.value for j in ratings.history] == [1]


@pytest.mark.parametrize("protocol", get_args(ServedProtocol))
def test_checks_tell_a_careful_rater_from_a_careless_one(path, protocol):
    lazy = {"value": 1, "spans": [], "present": [False, False]}
    lazy["ranks"] = {"pairwise": [1, 1], "ranking": [1, 1, 1]}.get(protocol, [1, 2, 3])
    checks = dict.fromkeys(("attention", "degraded", "repeats"), 0.5)
    with room_for(
        study_of(protocol, 60, checks=checks, assignment={"per_rater": 60}), path
    ) as room:
        room.finish("rater-1")
        while "done" not in (page := room.view("rater-2")):
            room.answer("rater-2", page, lazy)
    ratings = read_study(path)
    kinds = Counter(j.kind for j in ratings.judgements if j.rater == "rater-1")
    assert kinds == {"ordinary": 60, "attention": 30, "degraded": 30, "repeat": 30}
    careful, careless = rater_quality(ratings)
    assert (careful.failed_checks, careful.consistency) == (0, 1)
    assert careless.failed_attention_checks > 8


@pytest.mark.parametrize(
    ("protocol", "reply"),
    [
        ("direct", {"value": 101}),
        ("pairwise", {"ranks": [1]}),
        ("best_worst", {"ranks": [1, 1, 3]}),
        ("ranking", {"ranks": [1, 2, 4]}),
        ("pyramid", {"present": [True, None]}),
        ("mqm", {"spans": [{"start": 0, "end": 1, "severity": "major", "category": "Mine"}]}),
        ("esa", {"value": 5, "spans": [{"start": 0, "end": 1, "severity": "fatal"}]}),
        ("esa", {"value": 5, "spans": [{"start": 2, "end": 2, "severity": "major"}]}),
        ("esa", {"value": 5, "spans": [{"start": 0, "end": 52, "severity": "major"}]}),
        ("esa", {"spans": []}),
    ],
)
def test_an_answer_must_fit_its_page(path, protocol, reply):
    with room_for(study_of(protocol), path) as room, pytest.raises(BadAnswer):
        room.answer("rater-1", room.view("rater-1"), reply)
