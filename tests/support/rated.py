"""Records with simulated ratings, and small models that were trained on them."""

import os
import random
import tempfile
from functools import cached_property

import textgauge as tg
from tests.support.tiny_models import UNDECIDED_JUDGE

_WORDS = "ship rain hill barn clock town river fish sand tower wool salt bird road lamp door"


def simulated(inputs=40, seed=0):
    """Three systems copy each reference with some words wrong. The rating is the share right."""
    rng, records = random.Random(seed), []
    for i in range(inputs):
        words = rng.choices(_WORDS.split(), k=rng.randint(6, 12))
        for system, care in (("a", 0.9), ("b", 0.6), ("c", 0.3)):
            right = [rng.random() < care for _ in words]
            output = [w if kept else "zebra" for w, kept in zip(words, right, strict=True)]
            records.append(
                {
                    "id": f"{seed}-{i}",
                    "system": system,
                    "domain": ["news", "chat", "talk"][i % 3],
                    "hypothesis": " ".join([*output, system]),
                    "references": [" ".join(words)],
                    "context": ["hello", f"what of the {words[0]} ?"],
                    "ratings": {"quality": 1 + 4 * sum(right) / len(words) + rng.gauss(0, 0.1)},
                }
            )
    return records


class TrainedFolder(os.PathLike):
    """A model that is trained when its path is first needed."""

    def __init__(self, kind, **settings):
        self._kind, self._settings = kind, settings

    def __fspath__(self):
        return self.trained.folder

    @cached_property
    def trained(self):
        self._scratch = tempfile.TemporaryDirectory()
        folder = f"{self._scratch.name}/{self._kind}"
        return tg.train(self._kind, simulated(60), folder, threads=1, **self._settings)


ADEM = TrainedFolder("adem", model=UNDECIDED_JUDGE, dimensions=4, epochs=8, learning_rate=0.05)
BLEND = TrainedFolder("blend", metrics="rouge1,ter,cider", penalty=1)
