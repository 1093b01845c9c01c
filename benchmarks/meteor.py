"""METEOR against NLTK's, from Python strings to scores, with cold caches."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
from pathlib import Path

from harness import arguments, best_time, print_table
from nltk.translate.meteor_score import meteor_score

import textgauge as tg
from textgauge.text.wordnet import wordnet

sys.path.append(str(Path(__file__).parents[1]))

from tests.support import nltk_wordnet, shared


def distinct_pairs(folder):
    """Every system against reference A. A word of its own in each text defeats any cache."""
    systems, references = shared.wmt(folder)
    pairs = [pair for own in systems.values() for pair in zip(own, references["A"], strict=True)]
    return (
        [f"{hypothesis} h{i}" for i, (hypothesis, _) in enumerate(pairs)],
        [f"{reference} r{i}" for i, (_, reference) in enumerate(pairs)],
    )


def main():
    hypotheses, references = distinct_pairs(arguments(__doc__).parse_args().data / "wmt22-de-en")

    def ours():
        return tg.score(hypotheses, references, "meteor:tokenize=none", threads=1)[
            "meteor"
        ].segments

    # Ours goes first: NLTK's WordNet would make every garbage collection slow.
    cold, found = best_time(ours, 5, before=wordnet.cache_clear)
    loaded, _ = best_time(ours, 5)

    folder = nltk_wordnet.private_copy()
    loading, reader = best_time(lambda: nltk_wordnet.read(folder), 1)

    def theirs():
        pairs = zip(hypotheses, references, strict=True)
        return [100 * meteor_score([r.split()], h.split(), wordnet=reader) for h, r in pairs]

    scoring, expected = best_time(theirs, 1)
    gap = max(abs(a - b) for a, b in zip(found, expected, strict=True))
    print(f"{len(found):,} pairs; CPU time on one thread; segments differ by at most {gap:.1e}.\n")
    times = {"with": (cold, loading + scoring), "without": (loaded, scoring)}
    print_table(
        ["loading WordNet", "textgauge", "NLTK", "ratio"],
        [[name, f"{a:.3f} s", f"{b:.2f} s", f"{b / a:.1f}x"] for name, (a, b) in times.items()],
    )


if __name__ == "__main__":
    main()
