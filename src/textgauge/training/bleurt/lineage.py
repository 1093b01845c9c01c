"""What a model takes over from the one that its training starts from."""

from typing import Any

from textgauge.models.checkpoints import Checkpoint
from textgauge.models.folder import is_model, open_model
from textgauge.models.seen import trained_on


def describe_start(checkpoint: Checkpoint) -> dict[str, Any]:
    """For the card. An earlier model's data names its own start in turn."""
    if not is_model(checkpoint.name):
        return {"revision": checkpoint.revision}
    earlier = open_model(checkpoint.name)
    return {"revision": earlier.revision, "kind": earlier.kind, "data": earlier.card.get("data")}


def seen_before(model: str) -> set[int]:
    """The marks of the rated rows that have shaped it already."""
    return trained_on(open_model(model)) if is_model(model) else set()
