"""BLEU, chrF, ROUGE and TER against their peers, from Python strings to scores."""

import os

# Before the peers are imported: one thread each.
os.environ["RAYON_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
import time
from pathlib import Path
from statistics import fmean, median

import bleuscore
import fast_rouge
import fastchrf
import sacrebleu
from harness import arguments, best_time, command_time, print_table
from rouge_score.rouge_scorer import RougeScorer

import textgauge as tg

ROUGES = ["rouge1", "rouge2", "rougeL"]


def distinct_pairs(folder):
    """Every system against reference A. A word of its own in each pair defeats any cache."""

    def read(path):
        return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")

    reference = read(next(folder.glob("references/*ref.A.en")))
    hypotheses = [line for path in sorted(folder.glob("system-outputs/*")) for line in read(path)]
    return (
        [f"{line} h{i}" for i, line in enumerate(hypotheses)],
        [f"{reference[i % len(reference)]} r{i}" for i in range(len(hypotheses))],
    )


def peers(hypotheses, references):
    """For each of our specs: the usual tool, then the fastest peer. Each gives its mean score."""
    nested = [[text] for text in references]
    singles = [[text] for text in hypotheses]

    def rouge_score():
        rows = list(map(RougeScorer(ROUGES).score, references, hypotheses))
        return 100 * fmean(row["rougeL"].fmeasure for row in rows)

    def rouge_rust():
        return 100 * fmean(fast_rouge.score_batch_flat(references, hypotheses).rougeL_fmeasure)

    return {
        "bleu": {
            "sacrebleu": lambda: sacrebleu.corpus_bleu(hypotheses, [references]).score,
            "bleuscore": lambda: 100 * bleuscore.compute(nested, hypotheses, 4, False)["bleu"],
        },
        "chrf": {
            "sacrebleu": lambda: sacrebleu.corpus_chrf(hypotheses, [references]).score,
            "fastchrf": lambda: fmean(m[0][0] for m in fastchrf.pairwise_chrf(singles, nested)),
        },
        ",".join(ROUGES): {"rouge-score": rouge_score, "rouge-rust": rouge_rust},
        "ter": {"sacrebleu": lambda: sacrebleu.corpus_ter(hypotheses, [references]).score},
    }


def main():
    parser = arguments(__doc__)
    parser.add_argument("--alone", action="store_true", help="leave the peers out, for tuning")
    options = parser.parse_args()
    folder = options.data / "wmt22-de-en"
    hypotheses, references = distinct_pairs(folder)
    nested = [[text] for text in references]

    rows = []
    for spec, others in peers(hypotheses, references).items():

        def ours(threads, spec=spec):
            return list(tg.score(hypotheses, nested, spec, threads=threads).values())[-1].score

        seconds, score = best_time(lambda: ours(1), 15)
        # Taken in turns, so that a change in the machine's load falls on both.
        walls = [best_time(lambda n=n: ours(n), 2, time.perf_counter)[0] for n in (1, 2) * 20]
        gain = median(one / two for one, two in zip(walls[0::2], walls[1::2], strict=True))
        row = [spec, f"{1000 * seconds:.1f} ms ({score:.3f})", f"{gain:.2f}x"]
        for name, peer in () if options.alone else others.items():
            theirs, value = best_time(peer, 1 if spec == "ter" else 3)
            row.append(f"{theirs / seconds:.1f}x {name} ({1000 * theirs:,.0f} ms, {value:.3f})")
        rows.append(row + [""] * (5 - len(row)))
    print(f"{len(hypotheses):,} pairs; times are CPU time on one thread, with the score.\n")
    print_table(["metric", "textgauge", "two threads", "usual tool", "fastest peer"], rows)

    programs = Path(sys.executable).parent
    output = next(folder.glob("system-outputs/*Online-W*"))
    reference = next(folder.glob("references/*ref.A.en"))
    del os.environ["OPENBLAS_NUM_THREADS"]
    seconds, _ = command_time(
        [programs / "textgauge", "score", output, "-r", reference, "-m", "bleu,chrf"], 10
    )
    theirs, _ = command_time(
        [programs / "sacrebleu", reference, "-i", output, "-m", "bleu", "chrf"], 10
    )
    print_table(
        ["whole command, wall time", "textgauge", "sacrebleu", "share"],
        [["BLEU and chrF", f"{seconds:.3f} s", f"{theirs:.3f} s", f"{seconds / theirs:.2f}"]],
    )


if __name__ == "__main__":
    main()
