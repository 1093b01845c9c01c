"""Files of candidates whose lines do not go together."""

import random

import pytest

import textgauge as tg
from tests.support.texts import edited

SIZE = 60


@pytest.fixture
def systems():
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghiklmnoprstu", k=5)) for _ in range(500)]
    meanings = [rng.sample(words, 12) for _ in range(SIZE)]
    return {name: [" ".join(edited(own, rng, words, 2)) for own in meanings] for name in "abcde"}


def without_line(texts, line):
    return [*texts[: line - 1], *texts[line:], "the end"]


def test_sound_files_draw_no_warning(systems):
    assert tg.rerank(systems).warnings == []
    assert tg.rerank(list(zip(*systems.values(), strict=True))).warnings == []


@pytest.mark.parametrize(("names", "faulty"), [("abcde", "a"), ("abcde", "e"), ("abc", "b")])
def test_only_the_shifted_system_is_named(systems, names, faulty):
    systems[faulty] = without_line(systems[faulty], 21)
    (warning,) = tg.rerank({name: systems[name] for name in names}).warnings
    assert f"of {faulty} appear shifted by 1 line: from about segment 21 " in warning
    assert "a missing line" in warning


def test_a_system_in_another_order(systems):
    (warning,) = tg.rerank(systems | {"b": sorted(systems["b"])}).warnings
    assert "of b are no closer" in warning


def test_shifted_pseudo_references(systems):
    judges = {"e": ["a title", *systems.pop("e")[:-1]]}
    (warning,) = tg.rerank(systems, pseudo_references=judges).warnings
    assert "of the pseudo-references appear shifted" in warning
    assert "an extra line" in warning


def test_candidates_that_come_system_by_system(cli, write, systems):
    joined = write("all.txt", [text for own in systems.values() for text in own])
    assert "system by system" in cli("rerank", joined, "-n", "5").err
    assert "system by system" in tg.rerank(list(systems.values())).warnings[0]
