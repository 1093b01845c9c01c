"""The page lists what SPICE, Pyramid and slot_error found, also from a saved run."""

import textgauge as tg

OUTPUT = "( <b>dog</b> , is , wet ) , ( pub )"


def listed(page, metric):
    lists = page.locator(".segment").first.locator("details", has_text=f"What {metric} found")
    labels, groups = lists.locator("dt").all_text_contents(), lists.locator("dd").all()
    return {k: v.locator("li").all_text_contents() for k, v in zip(labels, groups, strict=True)}


def test_tuples_units_and_faults_are_listed(tmp_path, visit):
    count = 30
    run = tg.evaluate(
        {"a": [OUTPUT] * count},
        ["( <b>dog</b> , is , dry )"] * count,
        ["chrf", "spice:graphs=both", "pyramid", "slot_error"],
        tables=[[["eatType", "pub"], ["area", "riverside"]]] * count,
        units=[["It is a dog.", "It is dry."]] * count,
        unit_labels={"a": [[1, 0]] * count},
    )
    run.save(tmp_path / "run.tg")
    page = visit(
        tg.load(tmp_path / "run.tg").report(tmp_path / "r.html", sample_size=1, samples=100)
    )
    assert listed(page, "spice") == {
        "matched": ["<b>dog</b>"],
        "unsupported": ["<b>dog</b> | wet", "pub"],
        "missing": ["<b>dog</b> | dry"],
    }
    assert listed(page, "pyramid") == {
        "unit found": ["It is a dog."],
        "unit missed": ["It is dry."],
    }
    assert listed(page, "slot_error") == {"missing": ["area | riverside"]}
    assert "Marked by slot_error" in page.inner_text("#outputs .legend")
    assert page.locator(".given .omitted").all_text_contents() == ["area · riverside"]

    page.select_option("#metric", "pyramid")
    page.select_option("#order", "A’s worst")
    assert (
        page.locator(".output details[open] summary").all_text_contents()
        == ["What pyramid found"] * 10
    )
