"""textgauge.compat against the originals, called once for each sentence."""

import logging

import sacrebleu
from harness import arguments, best_time, print_table
from rouge_score import rouge_scorer

from textgauge import compat

PAIRS = 500
REPEATS = 3


def read(folder, pattern):
    return next(folder.glob(pattern)).read_text(encoding="utf-8").split("\n")[:PAIRS]


def functions(sentences, rouge):
    """Each takes a hypothesis and a list of one reference."""

    def scorer(*types):
        score = rouge.RougeScorer(types).score
        return lambda hypothesis, references: score(references[0], hypothesis)

    return {
        "sentence_bleu": sentences.sentence_bleu,
        "sentence_chrf": sentences.sentence_chrf,
        "sentence_ter": sentences.sentence_ter,
        "RougeScorer: rouge1": scorer("rouge1"),
        "RougeScorer: rouge1, 2, L, Lsum": scorer("rouge1", "rouge2", "rougeL", "rougeLsum"),
    }


def microseconds(function, hypotheses, references):
    seconds, _ = best_time(lambda: list(map(function, hypotheses, references)), REPEATS)
    return 1e6 * seconds / len(hypotheses)


def main():
    folder = arguments(__doc__).parse_args().data / "wmt22-de-en"
    logging.disable(logging.WARNING)
    columns = read(folder, "system-outputs/*Online-W*"), read(folder, "references/*ref.A.en")
    theirs = functions(sacrebleu, rouge_scorer)
    rows = []
    for name, ours in functions(compat, compat).items():
        rows.append([name])
        for most in (None, 5):
            hypotheses, references = ([" ".join(t.split()[:most]) for t in c] for c in columns)
            nested = [[text] for text in references]
            mine, other = (microseconds(f, hypotheses, nested) for f in (ours, theirs[name]))
            rows[-1].append(f"{mine:.0f} against {other:.0f} µs ({other / mine:.1f}x)")
    print_table(["CPU time a call", "news sentences", "their first five words"], rows)


if __name__ == "__main__":
    main()
