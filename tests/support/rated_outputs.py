"""Five systems of falling quality, three raters of each output, and SciPy's correlations."""

import numpy as np
from scipy import stats

WORDS = ["the", "old", "ferry", "left", "our", "small", "harbour", "long", "before", "dawn"]
SYSTEMS = ["a", "b", "c", "d", "e"]
REFERENCES = [" ".join([*WORDS, "again"][: 8 + i % 4]) for i in range(12)]
_GENERATOR = np.random.default_rng(0)
OUTPUTS = {
    name: [
        " ".join(w if _GENERATOR.random() > 0.1 * (k + 1) else "x" for w in text.split())
        for text in REFERENCES
    ]
    for k, name in enumerate(SYSTEMS)
}
RATERS = {
    name: [(_GENERATOR.integers(4, size=3) + 10 - text.count("x")).tolist() for text in texts]
    for name, texts in OUTPUTS.items()
}
MEANS = np.array(list(RATERS.values())).mean(axis=2)


def rows():
    return [
        {"id": f"s{i}", "system": name, "hypothesis": text, "references": [REFERENCES[i]]}
        | {"half": "xy"[i % 2], "ratings": {"q": RATERS[name][i]}, "errors": text.count("x")}
        for name in SYSTEMS
        for i, text in enumerate(OUTPUTS[name])
    ]


def by_scipy(x, y):
    return [own(x, y).statistic for own in (stats.pearsonr, stats.spearmanr, stats.kendalltau)]


def entry(result, **wanted):
    (found,) = (c for c in result["correlations"] if wanted.items() <= c.items())
    return found


def three(found):
    return [found[name] for name in ("pearson", "spearman", "kendall")]
