"""The metrics and options that each field's papers use, under one name."""

from dataclasses import dataclass
from typing import Final

from textgauge.errors import InputError, nearest, quoted


@dataclass(frozen=True)
class Protocol:
    summary: str
    specs: tuple[str, ...]


_COCO_BLEU = "tokenize=ptb,lowercase=true,smooth=coco"
_COCO_OTHERS = (
    "meteor15:tokenize=ptb",
    "rougeL:tokenize=ptb,references=separate,beta=1.2",
    "cider:tokenize=ptb",
)

PROTOCOLS: Final = {
    "wmt": Protocol("Translation, as sacreBLEU scores it; give --lang.", ("bleu", "chrf")),
    "e2e": Protocol(
        "The E2E NLG challenge.", ("bleu:lowercase=true", "nist:lowercase=true", *_COCO_OTHERS)
    ),
    "webnlg": Protocol(
        "WebNLG data-to-text; needs the triples.",
        ("bleu", "meteor", "chrf++", "ter", "parent:lambda=heuristic"),
    ),
    "coco": Protocol(
        "Captioning, as coco-caption scores it, without SPICE.",
        (*(f"{name}:{_COCO_BLEU}" for name in ("bleu1", "bleu2", "bleu3", "bleu")), *_COCO_OTHERS),
    ),
    "cnndm": Protocol(
        "Summarisation, as rouge-score scores it.",
        tuple(f"{name}:tokenize=ascii,stem=true" for name in ("rouge1", "rouge2", "rougeLsum")),
    ),
}


def protocol_named(name: object) -> Protocol:
    if not isinstance(name, str) or name.lower() not in PROTOCOLS:
        raise InputError(
            f"There is no protocol called {quoted(name)}.{nearest(str(name), PROTOCOLS)} "
            f"The protocols are {', '.join(PROTOCOLS)}."
        )
    return PROTOCOLS[name.lower()]
