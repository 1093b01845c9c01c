"""BERTScore's speed beside bert-score, and how both encoder metrics agree with people.

Each part takes several minutes on one core.
"""

import json

import numpy as np
from harness import arguments, best_time, print_table

import textgauge as tg
from textgauge.models.encoders.encoder import RECENT

QUALITY = [
    "bertscore",
    "bertscore:model=roberta-base",
    "bertscore:model=roberta-base,precision=int8",
    "moverscore",
    "moverscore:idf=true",
    "moverscore:variant=v1,idf=true",
    "chrf",
]


def rated(data):
    with (data / "wmt17-da" / "rated.jsonl").open(encoding="utf-8") as file:
        rows = [row for row in map(json.loads, file) if row["lp"] == "de-en"]
    ratings = [np.mean(*row["ratings"].values()) for row in rows]
    return [row["hypothesis"] for row in rows], [row["references"][0] for row in rows], ratings


def news(data):
    """Online-W against reference A: cased text, from one word to a paragraph."""
    patterns = ("system-outputs/*Online-W*", "references/*ref.A.en")
    paths = [next((data / "wmt22-de-en").glob(pattern)) for pattern in patterns]
    return [path.read_text(encoding="utf-8").split("\n") for path in paths]


def segments(spec, hypotheses, references):
    metric = tg.metric(spec)
    return np.array(tg.score(hypotheses, references, metric, threads=1)[metric.name].segments)


def speed(name, hypotheses, references):
    """CPU time on one thread, with each model loaded beforehand and no vectors kept."""
    import torch
    from bert_score import BERTScorer

    torch.set_num_threads(1)
    peer = BERTScorer(model_type="FacebookAI/roberta-base", num_layers=10, device="cpu")
    peer.score(["warm"], ["up"])
    theirs, _ = best_time(lambda: peer.score(hypotheses, references), 1)
    rows, exact = [["bert-score", f"{theirs:.1f}", "", "", ""]], None
    for precision in ("float32", "int8"):
        spec = f"bertscore:model=roberta-base,device=cpu,precision={precision}"
        segments(spec, ["warm"], ["up"])
        seconds, scores = best_time(
            lambda spec=spec: segments(spec, hypotheses, references), 1, before=RECENT.clear
        )
        exact = scores if exact is None else exact
        drift = [f"{np.mean(scores - exact):+.5f}", f"{np.abs(scores - exact).max():.5f}"]
        rows.append([precision, f"{seconds:.1f}", f"{theirs / seconds:.1f}x", *drift])
    print_table([name, "seconds", "speed", "drift of the mean", "largest drift"], rows)


def quality(specs, hypotheses, references, ratings):
    def row(spec):
        scores = segments(spec, hypotheses, references)
        return spec, f"{np.corrcoef(scores, ratings)[0, 1]:.4f}", f"{scores.mean():.4f}"

    print_table(["metric", "Pearson", "mean"], map(row, specs))


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("part", nargs="?", choices=["speed", "quality"], default="speed")
    parser.add_argument("-m", "--metric", action="append", help="for quality: only these")
    options = parser.parse_args()
    hypotheses, references, ratings = rated(options.data)
    if options.part == "speed":
        speed("WMT17", hypotheses[:300], references[:300])
        speed("WMT22", *(texts[:300] for texts in news(options.data)))
    else:
        quality(options.metric or QUALITY, hypotheses, references, ratings)
