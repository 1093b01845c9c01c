"""Reads BLEURT's two published layouts, and any encoder, as a classifier of transformers'."""

import json
import os
import re
from pathlib import Path
from typing import Any, Final

from textgauge.errors import InputError
from textgauge.io.resources import place
from textgauge.models.bleurt.packing import SENTENCEPIECE_FILE, Packer
from textgauge.models.checkpoints import Checkpoint, locate
from textgauge.models.folder import is_model, open_model
from textgauge.models.limits import USUAL_LIMIT, positions_of
from textgauge.models.runtime import load_config, load_model, loading

#: The key of config.json in which training records the most pieces in a pair.
LENGTH_KEY: Final = "bleurt_max_length"
#: The key of the lowest training rating, the most that an empty output gets.
LOWEST_KEY: Final = "bleurt_lowest_rating"
#: The key that lists the signals, in a model whose head predicts those and not ratings.
SIGNALS_KEY: Final = "bleurt_signals"
#: The kinds of model folder that fine-tuning and pre-training write.
TUNED, PRETRAINED = "bleurt", "bleurt-pretrain"

# The ports of the first checkpoints state their length in their names alone.
_NAMED_LENGTH: Final = re.compile(r"bleurt-(?:tiny|base|large)-(128|512)\b", re.IGNORECASE)
_SHARED_SETTINGS: Final = (
    *("vocab_size", "hidden_size", "num_hidden_layers", "num_attention_heads", "hidden_act"),
    *("intermediate_size", "max_position_embeddings", "type_vocab_size", "layer_norm_eps"),
    *("hidden_dropout_prob", "attention_probs_dropout_prob", "id2label"),
)


def locate_bleurt(name: str) -> Checkpoint:
    """A folder that textgauge trained is checked against its digests, and has their revision."""
    if not is_model(name):
        _refuse_original(name)
        return locate(name, archives=True)
    folder = open_model(name, TUNED, PRETRAINED)
    return Checkpoint(name, folder.path, folder.revision)


def _refuse_original(name: str) -> None:
    """Google's own checkpoints are TensorFlow's, and its names for them are not the hub's."""
    base = Path(name).name
    if re.fullmatch(r"BLEURT-20(-D(3|6|12))?", base.upper()):
        port = f"lucadiliello/{base.upper()}"
    else:
        port = f"Elron/{base.lower()}" if _NAMED_LENGTH.fullmatch(base) else ""
    if os.path.isdir(place(name)):  # noqa: PTH112 (any name is safe)
        has = {f: Path(place(name), f).is_file() for f in ("saved_model.pb", "config.json")}
        is_original = has["saved_model.pb"] and not has["config.json"]
    else:
        is_original = bool(port) and name == base
    if is_original:
        raise InputError(
            f"{name} is a checkpoint for TensorFlow, which textgauge does not run. Name a PyTorch "
            f"port, as in model={port or 'lucadiliello/BLEURT-20'}."
        )


class Layout:
    """What a checkpoint's configuration says, without its weights."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self._renamed: dict[str, str] = {}
        # The hub's cache keeps a model in models--OWNER--NAME/snapshots/COMMIT.
        folder = checkpoint.folder
        home = folder.parent.parent if folder.parent.name == "snapshots" else folder
        named = _NAMED_LENGTH.search(f"{Path(checkpoint.name).name} {home.name}")
        self.named_length = int(named[1]) if named else None
        with loading(checkpoint) as transformers:
            stated = json.loads((checkpoint.folder / "config.json").read_bytes())
            #: Whether it is of the BLEURT-20 family, for which transformers has no class.
            self.is_port: bool = stated.get("model_type") == "bleurt"
            if self.is_port:
                self.config = self._translated(transformers, stated)
            else:
                self.config = load_config(checkpoint)
            masked = transformers.MODEL_FOR_MASKED_LM_MAPPING
            if self.config.is_encoder_decoder or type(self.config) not in masked:
                raise InputError(
                    f"The model {checkpoint.name} is not an encoder like BERT, which BLEURT needs. "
                    "Choose one, such as roberta-base."
                )

    def _translated(self, transformers: Any, stated: dict[str, Any]) -> Any:
        """RemBERT, or BERT where the embeddings are not projected, under other names."""
        settings = {name: stated[name] for name in _SHARED_SETTINGS if name in stated}
        settings.setdefault("id2label", {0: "LABEL_0"})
        if (width := stated.get("embedding_size")) is None:
            self._renamed = {r"^bleurt\.": "bert."}
            return transformers.BertConfig(**settings)
        self._renamed = {
            r"embedding_projection": "embedding_hidden_mapping_in",
            r"^bleurt\.": "rembert.",
        }
        marks = dict.fromkeys(("bos_token_id", "eos_token_id"))
        return transformers.RemBertConfig(**settings, **marks, input_embedding_size=width)

    def packer(self, max_length: int | None) -> Packer:
        """By default for the length that the checkpoint was trained with."""
        name, folder, config = self.checkpoint.name, self.checkpoint.folder, self.config
        positions = positions_of(config) or USUAL_LIMIT
        if max_length is not None and max_length > positions:
            raise InputError(
                f"The model {name} reads at most {positions} pieces, not {max_length}. Lower the "
                "maximum length, or leave it out."
            )
        trained = getattr(config, LENGTH_KEY, None) or self.named_length or USUAL_LIMIT
        sentencepiece = (
            config.model_type in ("bert", "rembert") and (folder / SENTENCEPIECE_FILE).is_file()
        )
        limit = max_length or min(trained, positions)
        typed = getattr(config, "type_vocab_size", 0) > 1
        return Packer(self.checkpoint, limit, sentencepiece=sentencepiece, typed=typed)

    def network(self, unused: tuple[str, ...] = ()) -> Any:
        """The classifier. Only weights whose names hold one of `unused` may be missing."""
        return load_model(
            self.checkpoint,
            "AutoModelForSequenceClassification",
            unused,
            config=self.config,
            key_mapping=self._renamed or None,
        )


def head_of(network: Any) -> Any:
    """The last linear layer, which turns the pooled vector into the outputs."""
    return getattr(network.classifier, "out_proj", network.classifier)


def is_trained(head: Any) -> bool:
    """transformers starts a head with random weights and no bias, and any training moves that."""
    return bool(head.bias.any())
