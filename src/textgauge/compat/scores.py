"""Results with the fields and the printed form of sacreBLEU's.

Each is worked out from summed statistics in plain arithmetic. The metrics' own formulas take whole
arrays, and for one sentence NumPy's overhead would outweigh all the counting.
"""

import json
import math
from dataclasses import dataclass

from textgauge.metrics.overlap.bleu import Bleu
from textgauge.metrics.overlap.chrf import EPSILON, Chrf


@dataclass(repr=False, eq=False)
class Score:
    name: str
    score: float

    def format(
        self, width: int = 2, score_only: bool = False, signature: str = "", is_json: bool = False
    ) -> str:
        """The score to `width` decimal places: alone, in a line with its parts, or as JSON."""
        number, parts = f"{self.score:.{width}f}", self._parts()
        if score_only:
            return number
        if not is_json:
            title = f"{self.name}|{signature}" if signature else self.name
            return f"{title} = {number} {parts}".rstrip()
        fields = {"name": self.name, "score": float(number), "signature": signature}
        if parts:
            fields["verbose_score"] = parts
        fields.update(item.partition(":")[::2] for item in signature.split("|") if item)
        return json.dumps(fields, indent=1, ensure_ascii=False)

    def __repr__(self) -> str:
        return self.format()

    def _parts(self) -> str:
        return ""


@dataclass(repr=False, eq=False)
class BLEUScore(Score):
    counts: list[float]
    totals: list[float]
    precisions: list[float]
    bp: float
    sys_len: int
    ref_len: int

    @property
    def ratio(self) -> float:
        return self.sys_len / self.ref_len if self.ref_len else 0

    @property
    def prec_str(self) -> str:
        return "/".join(format(precision, ".1f") for precision in self.precisions)

    def _parts(self) -> str:
        return (
            f"{self.prec_str} (BP = {self.bp:.3f} ratio = {self.ratio:.3f} "
            f"hyp_len = {self.sys_len} ref_len = {self.ref_len})"
        )


def bleu_score(metric: Bleu, row: list[float]) -> BLEUScore:
    length, reference, *rest = map(int, row)
    counts: list[float] = [*rest[: len(rest) // 2]]
    totals: list[float] = [*rest[len(rest) // 2 :]]
    penalty = 1.0 if length >= reference else math.exp(1 - reference / length) if length else 0.0
    value = metric.smooth_value or 0.0
    found: list[float] = []
    misses = 0
    for n in range(len(counts) if counts[0] else 0):
        if n and metric.smooth == "add-k":
            added = int(value) if value.is_integer() else value
            counts[n] += added
            totals[n] += added
        if not totals[n]:
            break
        misses += not counts[n]
        found.append(
            100 * (counts[n] or (0.5**misses if metric.smooth == "exp" else value)) / totals[n]
        )
    precisions = found + [0.0] * (len(counts) - len(found))
    used = found if metric.effective_order else precisions
    mean = math.exp(sum(map(math.log, used)) / len(used)) if used and all(used) else 0.0
    return BLEUScore("BLEU", penalty * mean, counts, totals, precisions, penalty, length, reference)


@dataclass(repr=False, eq=False)
class CHRFScore(Score):
    char_order: int
    word_order: int
    beta: float


def chrf_score(metric: Chrf, beta: float, rows: list[list[float]]) -> CHRFScore:
    """The best of these rows. `beta` is as the caller wrote it, which the name shows."""
    name = f"chrF{beta}" + "+" * metric.word_order
    best = max(_chrf(metric, row) for row in rows)
    return CHRFScore(name, best, metric.char_order, metric.word_order, beta)


def _chrf(metric: Chrf, row: list[float]) -> float:
    def f_score(precision: float, recall: float, otherwise: float) -> float:
        below = weight * precision + recall
        return (1 + weight) * precision * recall / below if below else otherwise

    weight = metric.beta**2
    orders = list(zip(row[0::3], row[1::3], row[2::3], strict=True))
    if metric.eps_smoothing:
        each = (
            f_score(hits / ours if ours else EPSILON, hits / theirs if theirs else EPSILON, EPSILON)
            for ours, theirs, hits in orders
        )
        return 100 * sum(each) / len(orders)
    shares = [(hits / ours, hits / theirs) for ours, theirs, hits in orders if ours and theirs]
    if not shares:
        return 0.0
    precisions, recalls = zip(*shares, strict=True)
    return 100 * f_score(sum(precisions) / len(shares), sum(recalls) / len(shares), 0.0)


@dataclass(repr=False, eq=False)
class TERScore(Score):
    num_edits: int
    ref_length: float


def ter_score(edits: float, words: float) -> TERScore:
    return TERScore("TER", 100 * (edits / words if words else float(edits > 0)), int(edits), words)
