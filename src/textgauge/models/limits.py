"""What a pretrained model can read, by its configuration and its tokeniser."""

from typing import Any, Final

#: The tokens that are read where nothing states a limit.
USUAL_LIMIT: Final = 512

_NO_LIMIT: Final = 1_000_000  # a tokeniser that knows no limit reports a huge one
# These families number their positions from 2.
_SHIFTED: Final = ("roberta", "xlm-roberta", "camembert", "mpnet", "longformer")


def positions_of(config: Any) -> int | None:
    """How many tokens the network has a position for; None if it states no number, or -1."""
    stated: int = getattr(config, "max_position_embeddings", None) or 0
    usable = stated - 2 if config.model_type.startswith(_SHIFTED) else stated
    return usable if 0 < usable < _NO_LIMIT else None


def stated_limit(tokenizer: Any) -> int | None:
    stated = int(tokenizer.model_max_length)
    return stated if 0 < stated < _NO_LIMIT else None


def has_vocabulary(tokenizer: Any) -> bool:
    """Given no files, transformers makes a tokeniser that knows only the special tokens."""
    return len(tokenizer) > len(tokenizer.all_special_ids) + 1
