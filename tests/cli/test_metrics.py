"""`textgauge metrics`."""

import pytest


def test_metrics(cli):
    assert {"bleu", "chrf++", "rougeSU"} <= set(cli("metrics").out.split())
    described = cli("metrics", "TER", "--format", "json").json
    assert (described["higher_is_better"], described["scale"]) == (False, [0, None])
    assert "word_order" in cli("metrics", "chrf++").out
    assert "Did you mean" in cli("metrics", "chfr").refusal


@pytest.mark.parametrize("name", [[], ["bleu"], ["wmt"]])
def test_descriptions_of_metrics_give_their_format(cli, name):
    assert cli("metrics", *name, "--format", "json").json["format"] == 1
