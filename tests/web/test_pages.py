"""A simulated rater completes every protocol in Chromium, against the real server."""

import re

import pytest

from tests.support.simulated_study import WORDS, careful_reply, study_of, write_records
from tests.support.study_server import served, served_here
from textgauge.study.design.file import save_study
from textgauge.study.store.reading import read_study

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
#: The means of the good, the fair and the poor system.
MEANS = {
    "likert": [4, 3, 2],
    "direct": [75, 50, 25],
    "pairwise": [1, 0.5, 0],
    "best_worst": [1, 0.5, 0],
    "ranking": [1, 0.5, 0],
    "mqm": [0, -1, -5],
    "esa": [75, 50, 25],
    "pyramid": [1, 0.5, 0],
    "typicality": [4, 3, 2],
}


@pytest.fixture
def visit(browser):
    """Opens a link, and fails the test on any error, dialog or breach of the policy."""
    pages, troubles = [], []

    def open_page(link, **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.on("pageerror", troubles.append)
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "net::ERR_" in line.text or troubles.append(line.text))
        page.goto(link)
        reach(page, 1, "attached")
        page.keyboard.press("Enter")  # past the instructions
        return page

    yield open_page
    for page in pages:
        page.close()
    assert troubles == []


def reach(page, position, state="visible"):
    """Waits for a page, or for the ending; true if it is the page."""
    place = page.wait_for_selector(f"#place:text-matches('^({position} of|Finished)')", state=state)
    return place.text_content() != "Finished"


def press(page, *keys):
    for key in keys:
        page.keyboard.press(str(key))


def answer(page, protocol):
    """By the keyboard alone, but for a category's menu."""
    texts = page.locator(".output .prose:not(.words), .output .unseen").all_text_contents()
    reply = careful_reply(protocol, texts)
    ranks = reply.get("ranks", [])
    for span in reply.get("spans", ()):
        mark(page, texts[0], span)
    if protocol == "mqm" and not reply["spans"]:
        press(page, 0)
    if protocol == "pairwise":
        press(page, 1 if ranks[0] == 1 else 3)
    elif protocol == "best_worst":
        press(page, ranks.index(1) + 1, ranks.index(3) + 1)
    else:
        press(page, *ranks, *(2 - vote for vote in reply.get("present", ())))
        press(page, *str(reply.get("value", "")))
    press(page, "Enter")


def mark(page, text, span):
    if span["start"] is None:
        press(page, "End")
    else:
        words = page.locator(".word").all_text_contents()
        wanted = text[span["start"] : span["end"]].split()
        press(page, "Home", *["ArrowRight"] * words.index(wanted[0]))
        press(page, *["Shift+ArrowRight"] * (len(wanted) - 1))
    press(page, 1 if span["severity"] == "minor" else 2)
    if span["category"]:
        page.locator("select:focus").select_option(span["category"])


@pytest.mark.parametrize("protocol", MEANS)
def test_from_files_to_results(cli, visit, tmp_path, protocol):
    items = 3 if protocol in ("best_worst", "ranking") else 1  # for three tasks or more
    path, records = tmp_path / "study.toml", write_records(tmp_path / "records.jsonl", items)
    assert cli("study", "create", records, "--protocol", protocol, "-k", 1, "-o", path).status == 0
    path.write_bytes(re.sub(rb"(attention|degraded) = 0.05", rb"\1 = 0.34", path.read_bytes()))
    with served_here(path) as link:
        page, position = visit(link), 1
        while reach(page, position):
            answer(page, protocol)
            position += 1
        assert "All your answers are saved" in page.inner_text("#ending")
    results = cli("study", "results", path, "--format", "json").json
    means = {
        s["name"]: rating["mean"] for s in results["systems"] for rating in s["ratings"].values()
    }
    hidden = {"human": 5} if protocol == "typicality" else {}
    assert means == dict(zip(WORDS, MEANS[protocol], strict=True)) | hidden
    (rater,) = results["raters"]
    assert rater["attention_checks"] > 0
    assert rater["failed_attention_checks"] == rater["failed_degraded_controls"] == 0
    if protocol in ("mqm", "esa"):
        ratings = read_study(path)
        marked = {
            ratings.items[j.item].outputs[j.systems[0]][span.start : span.end]
            for j in ratings.counted(protocol)
            for span in j.spans
        }
        assert marked == {"is dreadful", "passable"}


def test_a_worker_goes_back_resumes_and_outlasts_a_lost_connection(visit, tmp_path):
    path = tmp_path / "study.toml"
    crowd = {"shared_link": True, "completion_code": "C0DE"}
    save_study(study_of(items=1, crowd=crowd, instructions="<img src=x onerror=alert(1)>"), path)
    with served(path) as server:
        link = server.links["shared"] + "?PROLIFIC_PID=5f3a&STUDY_ID=1"
        page = visit(link)
        press(page, "Enter")
        assert "Please answer" in page.get_by_role("alert").inner_text()
        press(page, 1, "Enter")
        reach(page, 2)
        press(page, 2, "b")
        reach(page, 1)
        assert page.get_by_role("radio", name="1 Very poor").is_checked()
        press(page, 5)
        page.get_by_role("button", name="Skip to where I was").click()
        reach(page, 2)
        assert page.get_by_role("radio", name="2 Poor").is_checked()

        # The rating arrives but its acknowledgement does not, and then the worker gives up.
        page.route("**/rating", lambda route: (route.fetch(), route.abort()))
        press(page, "Enter")
        page.wait_for_selector("#trouble:has-text('No connection')")
        page.goto("about:blank")
        page.unroute_all(behavior="ignoreErrors")
        page.goto(link)
        reach(page, 3)

        page.context.set_offline(True)
        press(page, 3, "Enter")
        page.wait_for_selector("#trouble:has-text('No connection')")
        page.context.set_offline(False)
        assert page.inner_text("#code") == "C0DE"
    ratings = read_study(path)
    assert [(j.rater, j.value) for j in ratings.judgements] == [
        ("5f3a", 5),
        ("5f3a", 2),
        ("5f3a", 3),
    ]
    assert [j.value for j in ratings.history] == [1]


def test_a_phone_skips_an_article_just_read_and_takes_its_own_digits(visit, tmp_path):
    path = tmp_path / "study.toml"
    study = study_of("direct", 1).model_dump()
    study["items"][0]["source"] *= 500
    save_study(type(study_of()).model_validate(study), path)
    with served_here(path) as link:
        page = visit(link, **PHONE)
        assert page.evaluate("scrollY") == 0
        page.get_by_placeholder("0–100").fill("\u0667\u0665")
        page.get_by_role("button", name="Next").tap()
        reach(page, 2)
        assert "same as before" in page.text_content("#material h3")
        assert 0 <= page.locator(".output").bounding_box()["y"] < 700
    assert [j.value for j in read_study(path).judgements] == [75]


def test_errors_are_marked_by_touch_and_mouse_in_right_to_left_text(visit, tmp_path):
    path = tmp_path / "study.toml"
    text = "IBM 😀 שלום עולם גדול מאוד מאוד 𠮷野家 <script>alert(1)</script> " + "א" * 90
    item = {"id": "1", "source": "<img src=x onerror=alert(1)>", "outputs": {"a": text}}
    study = study_of("esa").model_dump() | {"items": [item], "language": "he"}
    save_study(type(study_of()).model_validate(study), path)
    with served_here(path) as link:
        page = visit(link, **PHONE)
        words = page.get_by_role("listbox", name="Words to mark")
        assert (words.get_attribute("dir"), words.get_attribute("lang")) == ("rtl", "he")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        for word in ("עולם", "שלום"):
            page.get_by_role("option", name=word).tap()
        page.get_by_role("button", name="Mark as major").tap()
        page.get_by_role("option", name="𠮷").hover()
        page.mouse.down()
        page.get_by_role("option", name="野").hover()
        page.mouse.up()
        page.get_by_role("button", name="Mark as minor").tap()
        page.get_by_role("option", name="[missing]").tap()
        page.get_by_role("button", name="Mark as minor").tap()
        page.get_by_role("slider").tap()
        page.get_by_role("button", name="Next").tap()
        assert not reach(page, 2)
    (judgement,) = read_study(path).judgements
    found = [
        (span.start and text[span.start : span.end], span.severity) for span in judgement.spans
    ]
    assert found == [("שלום עולם", "major"), ("𠮷野", "minor"), (None, "minor")]
    assert 48 <= judgement.value <= 52
