"""Scoring all pairs against fastchrf, and what reranking nine WMT22 systems gains."""

import os
import random

os.environ["RAYON_NUM_THREADS"] = "1"  # fastchrf reads it when it is imported

import fastchrf
import numpy as np
import sacrebleu
from harness import arguments, best_time, print_table
from rouge_score.rouge_scorer import RougeScorer

import textgauge as tg

COUNT = 256
TARGET = 10


def lines(path):
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


def splices(systems, segments, rng):
    """Like samples of one translation: each starts as one system and ends as another."""
    found = {}
    while len(found) < COUNT:
        words = []
        for i in segments:
            first, second = (own[i].split() for own in rng.sample(systems, 2))
            share = rng.random()
            words += first[: round(share * len(first))] + second[round(share * len(second)) :]
        del words[rng.randrange(len(words))]
        found[" ".join(words)] = None
    return list(found)


def candidate_sets(systems):
    """No text is repeated, since textgauge would score it only once."""
    rng, texts = random.Random(0), systems[0]

    def of_length(low, high):
        return [i for i, text in enumerate(texts) if low <= len(text) <= high]

    def varied(indices):
        return [i for i in indices if len({own[i] for own in systems}) == len(systems)]

    def unrelated(indices, joined):
        different = list(dict.fromkeys(texts[i] for i in indices))
        return [
            " ".join([text, *rng.sample(different, joined - 1)])
            for text in rng.sample(different, COUNT)
        ]

    short, usual = of_length(30, 60), of_length(100, 150)
    return {
        "similar, short": splices(systems, varied(of_length(50, 60))[:1], rng),
        "similar, a sentence": splices(systems, varied(usual)[:1], rng),
        "similar, a paragraph": splices(systems, varied(usual)[:4], rng),
        "unrelated, short": unrelated(short, 1),
        "unrelated, a sentence": unrelated(usual, 1),
        "unrelated, a paragraph": unrelated(usual, 4),
    }


def against_fastchrf(sets):
    chrf, rows = tg.metric("chrf"), []
    for name, texts in sets.items():
        ours, matrix = best_time(lambda t=texts: chrf.pairwise(t, t, threads=1), 7)
        theirs, expected = best_time(lambda t=texts: fastchrf.pairwise_chrf([t], [t])[0], 1)
        size, gap = round(np.mean(list(map(len, texts)))), np.abs(matrix - expected).max()
        rows.append([name, size, *timings(ours, theirs), f"{TARGET}x", f"{gap:.0e}"])
    header = ["Candidates", "Characters", "textgauge", "fastchrf", "Ratio", "Target"]
    print_table([*header, "Largest difference"], rows)


def aggregated_against_fastchrf(sets):
    groups = list(sets.values()) * 5
    ours, found = best_time(lambda: tg.rerank(groups, aggregate=True, threads=1), 3)
    theirs, expected = best_time(lambda: fastchrf.aggregate_chrf(groups, groups), 3)
    gap = np.abs(np.array(found.utilities) - expected).max()
    exact = best_time(lambda: tg.rerank(groups, threads=1), 3)[0]
    ours, theirs, exact = (time / len(groups) for time in (ours, theirs, exact))
    print_table(
        ["A segment's choice by chrF", "textgauge", "fastchrf", "Ratio", "Largest difference"],
        [
            ["aggregated", *timings(ours, theirs), f"{gap:.0e}"],
            ["exact", f"{1000 * exact:.1f} ms", "", "", ""],
        ],
    )


def other_metrics(texts):
    """The originals score four rows of the matrix, and their time is scaled up to all of it."""
    bleu = sacrebleu.BLEU(effective_order=True)
    peers = {"bleu": lambda h, r: bleu.sentence_score(h, [r]).score}
    for name in ("rouge2", "rougeL"):
        scorer = RougeScorer([name])
        peers[f"{name}:tokenize=ascii"] = lambda h, r, s=scorer, n=name: (
            100 * s.score(r, h)[n].fmeasure
        )
    rows = []
    for spec, peer in peers.items():
        metric = tg.metric(spec)
        ours, matrix = best_time(lambda m=metric: m.pairwise(texts, texts, threads=1), 7)
        theirs, expected = best_time(
            lambda p=peer: [[p(h, r) for r in texts] for h in texts[:4]], 1
        )
        gap = np.abs(matrix[:4] - expected).max()
        rows.append([metric.name, *timings(ours, theirs * COUNT / 4), f"{gap:.0e}"])
    print_table(
        ["Metric", "textgauge", "sacreBLEU, rouge-score", "Ratio", "Largest difference"], rows
    )


def timings(ours, theirs):
    return f"{1000 * ours:.1f} ms", f"{1000 * theirs:,.1f} ms", f"{theirs / ours:,.1f}x"


def gains(systems, references):
    chosen = {
        f"{spec}, {'aggregated' if aggregate else 'exact'}": tg.rerank(
            systems, spec, aggregate=aggregate
        ).texts
        for spec in ("chrf", "bleu")
        for aggregate in (False, True)
    }
    metrics = ["bleu", "chrf", "ter"]
    single = tg.evaluate(systems, references, metrics)
    best = {
        m: (min if m == "ter" else max)(systems, key=lambda name, m=m: single[name][m].score)
        for m in metrics
    }
    run = tg.evaluate({name: systems[name] for name in best.values()} | chosen, references, metrics)
    compared = run.compare(samples=10_000, seed=0)
    rows = [
        ["best single system", *(f"{run[best[m]][m].score:.2f} ({best[m]})" for m in metrics), ""]
    ]
    for name, texts in chosen.items():
        cells = [
            f"{run[name][m].score:.2f} ({run[name][m].score - run[best[m]][m].score:+.2f}, "
            f"p = {compared.pair(name, best[m], m).p_value:.4f})"
            for m in metrics
        ]
        same = np.mean(np.array(texts) == np.array(chosen[name.replace("aggregated", "exact")]))
        rows.append([name, *cells, f"{same:.0%}" if "aggregated" in name else ""])
    print_table(["Chosen by", "BLEU", "chrF", "TER", "Same as exact"], rows)


def main():
    folder = arguments(__doc__).parse_args().data / "wmt22-de-en"
    paths = sorted((folder / "system-outputs").iterdir())
    systems = {path.name.split(".")[-2]: lines(path) for path in paths}
    references = list(zip(*map(lines, sorted((folder / "references").iterdir())), strict=True))
    sets = candidate_sets(list(systems.values()))
    print(f"All pairs of {COUNT} candidates, in CPU time on one thread.\n")
    against_fastchrf(sets)
    other_metrics(sets["similar, a sentence"])
    aggregated_against_fastchrf(sets)
    print("Against both references; p is that of compare's paired test, unadjusted.\n")
    gains(systems, references)


if __name__ == "__main__":
    main()
