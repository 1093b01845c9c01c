"""Reads what the transformers Trainer hands to `compute_metrics`."""

from typing import Any, Final, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from textgauge.errors import InputError, quoted

#: What transformers puts in place of a token that does not count.
_IGNORED: Final = -100


@runtime_checkable
class Evaluation(Protocol):
    """transformers' `EvalPrediction`, or the result of `Trainer.predict`."""

    predictions: Any
    label_ids: Any


def decoded(
    evaluation: Evaluation, tokenizer: Any, causal: bool | None
) -> tuple[list[str], list[str] | None]:
    """The predicted texts, and those of the labels if there are any."""
    if tokenizer is None:
        raise InputError(
            "The Trainer's predictions are token ids or logits, and this reward cannot decode "
            "them. Make it with tg.reward(..., tokenizer=tokenizer)."
        )
    predictions = _array(evaluation.predictions, "predictions")
    labels = None if evaluation.label_ids is None else _array(evaluation.label_ids, "label_ids")
    if predictions.ndim == 3 or causal is not None:
        predictions = _at_labels(predictions, labels, causal)
    elif labels is not None and _mask_prompts(labels):
        raise InputError(
            "The labels mask a prompt, as a decoder-only model's do, so the predictions would be "
            "scored with the prompt in them. If they are the likeliest ids in each place, make the "
            "reward with causal=True; if they were generated, cut the prompts off and pass texts."
        )
    return _texts(predictions, tokenizer), None if labels is None else _texts(labels, tokenizer)


def are_generated(evaluation: Evaluation, tokenizer: Any) -> bool:
    """Whether every prediction starts with a decoder's start token, which no label does.

    Shapes cannot tell: Seq2SeqTrainer pads generated ids and labels to one length.
    """
    if tokenizer is None or evaluation.label_ids is None:
        return False
    predictions = _array(evaluation.predictions, "predictions")
    labels = _array(evaluation.label_ids, "label_ids")
    if predictions.shape != labels.shape or not predictions.size:
        return False
    start = predictions[0, 0]
    is_shared = (predictions[:, 0] == start).all() and (labels[:, 0] != start).all()
    return bool(is_shared and start in tokenizer.all_special_ids)


def _array(value: Any, name: str) -> NDArray[Any]:
    """A model that returns several things puts its logits first."""
    first = value[0] if isinstance(value, tuple) else value
    if hasattr(first, "cpu") or not hasattr(first, "ndim"):
        raise InputError(
            f"The Trainer's {name} are a {type(first).__name__}, not one array for the whole "
            "evaluation set. Leave batch_eval_metrics off, and eval_do_concat_batches on."
        )
    found = np.asarray(first)
    ids = found.ndim == 2 and np.issubdtype(found.dtype, np.integer)
    if not ids and (found.ndim != 3 or name != "predictions"):
        raise InputError(
            f"The Trainer's {name} are {found.dtype} of the shape {quoted(found.shape)}, which is "
            "neither token ids nor their logits. Evaluate a model that writes text."
        )
    return found


def _mask_prompts(labels: NDArray[Any]) -> bool:
    """Padding, on either side, leaves the longest label whole."""
    return bool(labels.size and (labels[:, 0] == _IGNORED).all())


def _at_labels(
    predictions: NDArray[Any], labels: NDArray[Any] | None, causal: bool | None
) -> NDArray[Any]:
    """The likeliest token in the place of each label, given the true tokens before it."""
    if causal is None:
        raise InputError(
            "The Trainer gave logits, and which token each one predicts depends on the model. Make "
            "the reward with causal=True for a decoder-only model, or causal=False for an "
            "encoder-decoder. To score generated text, use Seq2SeqTrainer with "
            "predict_with_generate=True."
        )
    ids = predictions.argmax(axis=-1) if predictions.ndim == 3 else predictions
    if labels is None or labels.shape != ids.shape:
        raise InputError(
            f"With causal={causal} there must be a prediction for each label, and their shapes are "
            f"{ids.shape} and {None if labels is None else labels.shape}. For generated ids, "
            "leave causal out."
        )
    if causal:  # nothing predicts the first token, so it is taken as given
        ids = np.hstack([labels[:, :1], ids[:, :-1]])
    return np.where(labels == _IGNORED, _IGNORED, ids)


def _texts(ids: NDArray[Any], tokenizer: Any) -> list[str]:
    rows = [row[row != _IGNORED].tolist() for row in ids]
    return [text.strip() for text in tokenizer.batch_decode(rows, skip_special_tokens=True)]
