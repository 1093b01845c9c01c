"""Options and inputs on which every registered metric can run."""

import random

from tests.support.bleurt import BLEURT_WITHOUT_Z
from tests.support.labelled import CNN
from tests.support.rated import ADEM, BLEND
from tests.support.recursive import REVAL
from tests.support.tiny_models import LANGUAGE_WITHOUT_Z, UNDECIDED_JUDGE

#: Options for a metric that cannot run on its defaults, or is too slow on them.
OPTIONS = {
    "faithfulness": {"overflow": "cut", "model": UNDECIDED_JUDGE},
    "bertscore": {"model": "distilbert-base-uncased"},
    # With units unset, it would do without whichever input a test takes away.
    "pyramid": {"units": "given", "model": UNDECIDED_JUDGE},
    "adem": {"model": ADEM},
    "attribute": {"model": CNN, "label": "plain"},
    "blend": {"model": BLEND},
    "perplexity": {"model": LANGUAGE_WITHOUT_Z},
    "bleurt": {"model": BLEURT_WITHOUT_Z},
    "reval": {"model": REVAL},
}
ENGLISH = [
    "the ferry left the harbour before dawn with a cargo of wool and salt",
    "heavy rain fell on the northern hills all through the long winter night",
    "she mended the old wooden fence behind the barn on a cold spring morning",
    "seven clocks stopped at noon in the quiet square of the little market town",
    "a grey heron stood in the shallow river and watched the fish swim past",
    "two children built a tower of sand while their father slept under a red umbrella",
]


def inputs(sentences):
    """Everything that a metric might need, for segments whose best output is the sentence."""
    words = [sentence.split() or ["nothing"] for sentence in sentences]
    return {
        "references": [
            [s, " ".join(w[2:])][: 1 + i % 2]
            for i, (s, w) in enumerate(zip(sentences, words, strict=True))
        ],
        "sources": [f"{sentence} as the old report has it" for sentence in sentences],
        "tables": [[["subject", " ".join(w[:3])], ["detail", w[-1]]] for w in words],
        "contexts": [["what happened next ?"] for _ in words],
        "units": [[" ".join(w[:6]), " ".join(w[-6:])] for w in words],
    }


def damaged(sentences):
    rng = random.Random(0)
    return [" ".join(w for w in s.split() if rng.random() > 0.15) + " again" for s in sentences]
