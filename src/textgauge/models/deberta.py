"""Spares a DeBERTa classifier work that cannot change its logits."""

from functools import partial
from typing import Any


def skip_unused_work(model: Any) -> None:
    """Any other kind of model is left as it is."""
    if type(model).__name__ != "DebertaV2ForSequenceClassification":
        return
    layers = model.deberta.encoder.layer
    for attention in (layer.attention.self for layer in layers):
        if attention.relative_attention:
            whole = partial(type(attention).disentangled_attention_bias, attention)
            attention.disentangled_attention_bias = partial(
                _near_positions, whole, attention, attention.pos_ebd_size
            )
    if len(layers) > 1:
        # The classifier reads the first token alone.
        layers[-1].attention.register_forward_hook(lambda _, __, out: (out[0][:, :1], *out[1:]))


def _near_positions(
    whole: Any, attention: Any, span: int, query: Any, key: Any, positions: Any, *rest: Any
) -> Any:
    """transformers scores every token against 512 distances, however short the text is."""
    embeddings, scale = rest
    attention.pos_ebd_size = near = min(span, query.size(-2))
    return whole(query, key, positions, embeddings[span - near : span + near], scale)
