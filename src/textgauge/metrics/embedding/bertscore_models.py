"""The models and layers that BERTScore's authors chose."""

from typing import Final

from textgauge.models.checkpoints import full_name

ENGLISH_MODEL: Final = "roberta-large"
MULTILINGUAL_MODEL: Final = "bert-base-multilingual-cased"
MODELS_BY_LANGUAGE: Final = {
    "en": ENGLISH_MODEL,
    "tr": "dbmdz/bert-base-turkish-cased",
    "zh": "bert-base-chinese",
}

# The layer that agreed best with WMT's human ratings, as bert-score 0.3.13 has it.
_MODELS_BY_LAYER: Final = {
    4: "microsoft/deberta-v3-small",
    5: "distilbert-base-uncased distilbert-base-multilingual-cased distilroberta-base",
    6: "facebook/bart-base t5-small",
    7: "allenai/longformer-base-4096 xlnet-large-cased",
    8: "albert-xxlarge-v2 allenai/scibert_scivocab_uncased bert-base-chinese google/mt5-small "
    "microsoft/mpnet-base",
    9: "albert-base-v2 allenai/scibert_scivocab_cased bert-base-multilingual-cased "
    "bert-base-uncased google/electra-base-discriminator microsoft/deberta-base "
    "microsoft/deberta-base-mnli microsoft/deberta-v3-base xlm-roberta-base",
    10: "dbmdz/bert-base-turkish-cased facebook/bart-large facebook/bart-large-cnn "
    "microsoft/deberta-v2-xlarge microsoft/deberta-v3-xsmall microsoft/mdeberta-v3-base "
    "roberta-base",
    11: "facebook/bart-large-mnli google/mt5-base t5-base",
    12: "microsoft/deberta-v3-large",
    14: "albert-large-v2 allenai/longformer-large-4096 google/electra-large-discriminator",
    16: "microsoft/deberta-large",
    17: "microsoft/deberta-v2-xlarge-mnli roberta-large xlm-roberta-large",
    18: "bert-large-uncased microsoft/deberta-large-mnli microsoft/deberta-xlarge",
    19: "google/mt5-large roberta-large-mnli",
    22: "microsoft/deberta-v2-xxlarge-mnli",
    23: "t5-large",
    40: "microsoft/deberta-xlarge-mnli",
}
BEST_LAYERS: Final = {
    name: layer for layer, names in _MODELS_BY_LAYER.items() for name in names.split()
}
_BY_FULL_NAME: Final = {full_name(name): layer for name, layer in BEST_LAYERS.items()}


def best_layer(model: str) -> int | None:
    """
    >>> best_layer("roberta-large"), best_layer("FacebookAI/roberta-large"), best_layer("./mine")
    (17, 17, None)
    """
    return _BY_FULL_NAME.get(full_name(model))
