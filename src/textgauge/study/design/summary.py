"""A study in brief, for its owner to check before anyone rates."""

from typing import Any

from textgauge.study.design.model import Study
from textgauge.study.design.tasks import Planner


def summary(study: Study) -> dict[str, Any]:
    planner = Planner(study)
    tasks = sum(len(planner.tasks(item)) for item in study.items)
    return {
        "protocol": study.protocol,
        "questions": [question.name for question in study.questions],
        "shown": study.show,
        "systems": list(dict.fromkeys(name for item in study.items for name in item.outputs)),
        "items": len(study.items),
        "sampled_from": study.methods.sampled_from,
        "raters_per_item": study.assignment.raters_per_item,
        "ratings": tasks * study.assignment.raters_per_item,
    }
