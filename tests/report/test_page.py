"""The report in a real browser."""

import csv
import json
import re

import numpy as np
import pytest
from scipy import stats

import textgauge as tg
from tests.support import example

QUICK = {"samples": 500}
AWKWARD = [
    "</script><script>alert(1)</script> x",
    "<!-- <img src=x onerror=alert(2)> &amp;",
    '{{ 7 * 7 }} {% raw %} ${x} "quoted" \\u0041',
    "😀 𝒳 astral 😀 word",
    "lone \ud83d surrogate \0 here",
    "שלום עולם abc",
    "=1+1",
    "",
]


@pytest.fixture(scope="module")
def report(walks, tmp_path_factory):
    folder = tmp_path_factory.mktemp("walks")
    return walks.report(
        folder / "r.html", sample_size=12, export_sample=folder / "sample.jsonl", **QUICK
    )


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def shown(page):
    return [int(text.split()[1]) for text in texts(page, ".segment h3 > :first-child")]


def number(text):
    return float(re.search(r"[-+]?\d+\.\d+", text.replace("−", "-"))[0])


def test_the_leaderboard_and_matrix_are_those_of_compare(walks, report, visit):
    page, comparison = visit(report), walks.compare(**QUICK)
    for k, key in enumerate(["bleu", "ter", "parent"]):
        page.select_option("#metric", key)
        standings = comparison.standings(key)
        assert texts(page, ".board:visible tbody th") == [s.system for s in standings]
        assert texts(page, ".board:visible .interval") == [
            "[{:.2f}, {:.2f}]".format(*s.interval) for s in standings
        ]
        dots = page.locator(".board:visible circle").all()
        places = [dot.bounding_box()["x"] for dot in dots]
        assert stats.pearsonr(places, [s.score for s in standings])[0] > 0.9999
        for i, row in enumerate(page.locator(f"[data-metric='{k}'] .matrix tbody tr").all()):
            for j, cell in enumerate(texts(row, "td")):
                if i != j:
                    pair = comparison.pair(standings[i].system, standings[j].system, key)
                    assert number(cell) == pytest.approx(pair.difference, abs=0.0051)
                    assert ("▲" in cell) == (pair.winner == pair.first)
                    assert ("▼" in cell) == (pair.winner == pair.second)


def test_slices_are_by_length_and_by_tags_with_few_values(report, visit):
    assert texts(visit(report), "#slices h3:visible") == ["bleu by length", "bleu by half"]


def test_it_opens_on_the_sample_that_it_exports(report, visit):
    page, saved = visit(report), report.with_name("sample.jsonl")
    ids = [int(json.loads(line)["id"]) for line in saved.read_text().splitlines()][::3]
    assert shown(page) == ids[:10] != sorted(ids[:10])
    page.get_by_role("button", name="Next").press("Enter")
    assert shown(page) == ids[10:]
    with page.expect_download() as download:
        page.get_by_role("button", name="JSON Lines").click()
    assert download.value.path().read_bytes() == saved.read_bytes()


@pytest.mark.parametrize(("key", "sign"), [("bleu", 1), ("ter", -1)])
def test_sorting_by_lead_follows_the_direction_of_the_metric(walks, report, visit, key, sign):
    page = visit(report)
    for control, value in {"metric": key, "first": "terse", "second": "fluent"}.items():
        page.select_option(f"#{control}", value)
    page.select_option("#order", "A’s largest leads")
    leads = sign * np.subtract(walks["terse"][key].segments, walks["fluent"][key].segments)
    assert [leads[i - 1] for i in shown(page)] == pytest.approx(sorted(leads)[::-1][:10])
    assert "not a random sample" in page.text_content("#status")


def test_search_looks_beyond_the_sample(report, visit):
    page = visit(report)
    page.fill("#search", "TEA ROOM")
    fluent = example.SYSTEMS["fluent"]
    assert shown(page) == [i + 1 for i, text in enumerate(fluent) if "tea room" in text]
    assert {"famous", "tea"} <= set(" ".join(texts(page, ".output .unsupported")).split())
    page.fill("#search", "(.*")
    assert shown(page) == []


def test_the_table_is_marked_for_the_chosen_output(report, visit):
    page = visit(report)
    page.fill("#search", "Heron Loop")
    assert texts(page, ".segment .omitted") == []
    page.get_by_role("button", name="terse").press("Enter")
    assert "length · 4 km" in texts(page, ".segment .omitted")


def test_the_worst_faults_are_the_examples_own(report, visit):
    page = visit(report)
    assert set(texts(page, "#faults .columns > :last-child b")) == {"terse"}
    assert page.locator("#faults .columns > :first-child .unsupported").count() >= 5


def test_latex_is_copied(walks, report, visit):
    page = visit(report, permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy LaTeX").click()
    page.get_by_role("button", name="Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == walks.compare(**QUICK).to_latex()


def test_text_stays_text(tmp_path, visit):
    names = ["</title><b>{{x}}", '"><i a=\u202e\ud800']
    references = [text.replace("astral", "other") or "blank" for text in AWKWARD]
    run = tg.evaluate(
        dict.fromkeys(names, AWKWARD),
        references,
        ["rouge1"],
        sources=AWKWARD,
        tables=[[["<u>", text + " v"]] for text in references],
        ids=[f"<s>{i}" for i in range(8)],
        tags={"<u>": ["<i>", "</table>"] * 4},
    )
    page = visit(run.report(tmp_path / "r.html", title=AWKWARD[0], **QUICK))
    page.select_option("#order", "All, in order")
    outputs = page.evaluate(
        "JSON.stringify([...document.querySelectorAll('.output:first-child .text')]"
        ".map(node => node.textContent))"
    )
    assert json.loads(outputs) == AWKWARD
    assert page.title() == AWKWARD[0]
    assert texts(page, ".board tbody th") == [names[0], '"><i a=\\u202e\\ud800']
    assert page.locator("img, i, u, s").count() == 0
    astral, hebrew = (page.locator(".output:first-child .text").nth(i) for i in (3, 5))
    assert texts(astral, ".unsupported") == ["astral"]
    assert hebrew.evaluate("node => getComputedStyle(node).direction") == "rtl"
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    with download.value.path().open(encoding="utf-8", newline="") as file:
        assert "'=1+1" in [row["hypothesis"] for row in csv.DictReader(file)]


def test_one_system_with_one_segment(tmp_path, visit):
    run = tg.evaluate({"only": ["a cat"]}, ["the cat"], ["chrf"])
    page = visit(run.report(tmp_path / "r.html"))
    assert page.locator("main > section").first.get_attribute("id") == "warnings"
    assert "only one system" in page.text_content("#warnings")
    assert page.locator("#pairs, #slices, #second:visible").count() == 0
    assert texts(page, ".output .text") == ["a cat"]


def test_no_references_and_a_metric_that_is_not_additive(tmp_path, visit):
    run = tg.evaluate(example.SYSTEMS, metrics=["distinct"])
    page = visit(run.report(tmp_path / "r.html"))
    assert page.text_content(".verdict").startswith("No verdict")
    assert (page.locator(".range").count(), page.locator(".output").count()) == (0, 30)


@pytest.fixture
def rated(cli, write, tmp_path):
    """Five systems, each without some segments, and simulated ratings."""
    random, rows = np.random.default_rng(0), []
    for kept in range(3, 8):
        for i, (reference, _) in enumerate(example.REFERENCES):
            text = " ".join(reference.split()[: 2 * kept + random.integers(4)])
            rating = {"quality": len(text) + random.normal(0, 9)}
            row = {"id": i + 1, "system": f"s{kept}", "hypothesis": text, "ratings": rating}
            rows += [row | {"references": [reference]}] * (i % 8 != kept)
    records = write("rated.jsonl", rows)
    done = cli("report", records, "-m", "chrf,ter", "--samples", 200, "-o", tmp_path / "r.html")
    assert done.status == 0, done.err
    return tmp_path / "r.html", rows


def test_ratings_and_systems_on_different_segments(rated, visit):
    path, rows = rated
    page = visit(path)
    assert "different segments" in page.text_content("#warnings")
    scores = tg.score([r["hypothesis"] for r in rows], [r["references"] for r in rows], ["chrf"])
    expected = stats.pearsonr(scores["chrf"].segments, [r["ratings"]["quality"] for r in rows])[0]
    captions = texts(page, "figcaption:visible")
    assert number(captions[0]) == pytest.approx(expected, abs=0.0051)
    assert sorted(texts(page, ".scatter:visible circle title")) == ["s3", "s4", "s5", "s6", "s7"]
    page.select_option("#order", "A’s largest leads")
    assert "without the 6 that lack a score" in page.text_content("#status")


def test_it_fits_a_phone(report, rated, visit):
    for path in (report, rated[0]):
        page = visit(path, viewport={"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_print_and_browsers_without_scripts_show_every_metric(report, visit):
    page = visit(report)
    assert page.locator(".board:visible").count() == 1
    page.emulate_media(media="print")
    assert page.locator(".board:visible").count() == 3
    assert page.locator("button:not(.name):visible, select:visible").count() == 0
    assert visit(report, java_script_enabled=False).locator(".board:visible").count() == 3


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_the_contrast_of_wcag_aa(report, visit, scheme):
    pairs = visit(report, color_scheme=scheme).evaluate(
        """() => [...document.querySelectorAll("body *")].map((node) => {
            const fill = (n) => getComputedStyle(n).backgroundColor;
            let behind = node;
            while (fill(behind) === "rgba(0, 0, 0, 0)") behind = behind.parentElement;
            return `${getComputedStyle(node).color} ${fill(behind)}`;
        })"""
    )
    assert len(set(pairs)) > 8
    for pair in set(pairs):
        channels = np.array(re.findall(r"\d+", pair), float).reshape(2, 3) / 255
        linear = np.where(
            channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4
        )
        dark, light = sorted(linear @ [0.2126, 0.7152, 0.0722] + 0.05)
        assert light / dark >= 4.5, pair
