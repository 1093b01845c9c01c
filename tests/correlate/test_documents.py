"""What is resampled, where segments belong to documents."""

import numpy as np
import pytest

from tests.support.rated_outputs import OUTPUTS, REFERENCES, entry, rows


def documented(size):
    """Every document says one thing `size` times over."""
    return [
        row | {"id": f"{row['id']}.{k}", "doc": row["id"]} for row in rows() for k in range(size)
    ]


def test_repeats_within_a_document_add_no_certainty(correlate):
    flags = ("-m", "bleu,chrf", "--darr", "1", "--samples", "200")
    once, repeated = (correlate(own, *flags).json for own in (rows(), documented(4)))
    by_item = correlate(documented(4), *flags, "--unit", "item").json
    for level in ("segment", "item"):
        a, b, c = (entry(own, metric="bleu", level=level) for own in (once, repeated, by_item))
        assert (a["unit"], b["unit"], c["unit"]) == ("item", "document", "item")
        assert b["interval"] == pytest.approx(a["interval"])
        assert np.ptp(c["interval"]) < 0.7 * np.ptp(a["interval"])
    assert b["darr"]["interval"] == pytest.approx(a["darr"]["interval"])
    p_values = [[pair["p_value"] for pair in own["pairs"][:2]] for own in (once, repeated)]
    assert p_values[1] == pytest.approx(p_values[0])


def test_a_few_documents_fall_back_to_items(correlate):
    plain = correlate(rows(), "-m", "bleu").json
    found = correlate([row | {"doc": row["half"]} for row in rows()], "-m", "bleu").json
    assert found["correlations"] == plain["correlations"]
    assert any("Fewer than 10 documents" in warning for warning in found["warnings"])


def test_pairs_are_resampled_by_document(correlate):
    def pairs(copies):
        return [
            {"references": [text], "source": f"{i}.{k}", "doc": f"{i:02}"}
            | {"better": OUTPUTS["b"][i], "worse": OUTPUTS["c"][i]}
            for i, text in enumerate(REFERENCES)
            for k in range(copies)
        ]

    once, repeated = (entry(correlate(pairs(n), "-m", "chrf").json) for n in (1, 5))
    assert (repeated["n"], repeated["unit"]) == (60, "document")
    assert repeated["darr"]["interval"] == pytest.approx(once["darr"]["interval"])
