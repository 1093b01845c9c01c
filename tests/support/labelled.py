"""Made-up labelled texts, and the tiny classifiers that format 1 stored after training on them."""

import random
from pathlib import Path

CNN = Path(__file__).parents[1] / "models" / "format-1" / "cnn"
VDCNN = CNN.with_name("vdcnn")

WORDS = ["the", "ferry", "left", "rain", "fell", "on", "a", "of", "old", "barn", "and", "salt"]

#: The settings that made them, from `simulated(200)`.
TINY_CNN = {"variant": "random", "dimensions": 8, "maps": 4, "windows": "1/2", "epochs": 12}
TINY_CNN |= {"optimizer": "adam", "learning_rate": 0.02}
TINY_VDCNN = {"length": 48, "dimensions": 4, "maps": 2, "k": 1, "hidden": 8, "epochs": 12}
TINY_VDCNN |= {"optimizer": "adam", "learning_rate": 0.02, "batch_size": 30}


def simulated(count, seed=0):
    """A text is striped if a zebra is in it."""
    rng, records = random.Random(seed), []
    for i in range(count):
        words = rng.choices(WORDS, k=rng.randint(4, 8))
        if i % 2:
            words[rng.randrange(len(words))] = "zebra"
        records.append({"text": " ".join(words), "label": "striped" if i % 2 else "plain"})
    return records
