"""Every registered metric as a utility and as a reward, against `tg.score`."""

import numpy as np
import pytest

import textgauge as tg
from tests.support.every_metric import ENGLISH, OPTIONS, damaged, inputs
from textgauge.metrics import registry

NAMES = [name for name in registry.names() if not registry.metric_class(name)[1].not_additive]
SENTENCES = ENGLISH[:2]


@pytest.fixture(params=NAMES)
def metric(request):
    return tg.metric(request.param, **OPTIONS.get(request.param, {}))


def signed(metric, hypotheses, columns):
    scores = np.array(tg.score(hypotheses, metrics=metric, **columns)[metric.name].segments)
    return scores if metric.higher_is_better else -scores


def test_with_one_pseudo_reference_the_utility_is_the_segment_score(metric):
    columns = inputs(SENTENCES) | {"references": [[text] for text in SENTENCES]}
    systems = {"a": damaged(SENTENCES), "b": SENTENCES[::-1]}
    others = {name: column for name, column in columns.items() if name != "references"}
    found = tg.rerank(systems, metric, pseudo_references=columns["references"], **others)
    expected = np.array([signed(metric, texts, columns) for texts in systems.values()]).T
    assert np.array(found.utilities) == pytest.approx(expected, rel=1e-4, abs=1e-6)


def test_a_reward_alone_is_the_segment_score_in_the_training_set(metric):
    columns, texts = inputs(SENTENCES), damaged(SENTENCES)
    reward = tg.reward(
        metric, columns["references"], sources=columns["sources"], tables=columns["tables"]
    )
    alone = [
        reward([text], **{name: [own[i]] for name, own in columns.items()})[0]
        for i, text in enumerate(texts)
    ]
    assert alone == pytest.approx(signed(metric, texts, columns), rel=1e-4, abs=1e-6)
