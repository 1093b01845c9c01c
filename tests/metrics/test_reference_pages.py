"""docs/metrics has a page for every metric, and the page has every option."""

import re
from pathlib import Path

import pytest

from textgauge.metrics import registry
from textgauge.metrics.options import options_of

FOLDER = Path(__file__).parents[2] / "docs" / "metrics"

#: Each page that is not named for its one metric, with a pattern for the names that it covers.
SHARED_PAGES = {
    "translation": r"bleu\d?|chrf\W*|ter|wer",
    "rouge": r"rouge\w+",
    "diversity": "distinct|self_bleu|repetition",
    "vectors": "embedding_average|vector_extrema|greedy_matching",
    "movers": "wmd|sms",
    "spice": "spider",
}
#: Options that many metrics have, and the one page that describes each.
COMMON_OPTIONS = {
    "normalize": "../scoring",
    "revision": "../scoring",
    "spm_model": "translation",
}


def read(page):
    return (FOLDER / f"{page}.md").read_text(encoding="utf-8")


def page_of(name):
    return next((page for page, names in SHARED_PAGES.items() if re.fullmatch(names, name)), name)


@pytest.mark.parametrize("name", registry.names())
def test_the_page_names_the_metric_and_its_options(name):
    page = page_of(name)
    first_of_family = re.sub(r"(?<=[a-z])\d$", "1", name)  # as in "`rouge1` to `rouge9`"
    assert re.search(rf"(`|-m |,){re.escape(first_of_family)}(?!\w)", read(page))
    unnamed = [
        option
        for option in options_of(registry.metric_class(name)[1])
        if not re.search(rf"[`:,]{option}[`=]", read(COMMON_OPTIONS.get(option, page)))
    ]
    assert unnamed == []


@pytest.mark.parametrize("page", sorted({page_of(name) for name in registry.names()}))
def test_the_page_has_limits_parity_and_something_to_cite(page):
    headings = " ".join(re.findall(r"^#+ (.*)", read(page), re.M)).lower()
    assert "limits" in headings
    assert "parity" in headings
    assert re.search(r"[A-Z]\w+( et al\.)?\s\(?(19|20)\d\d\b|Cite ", read(page))
