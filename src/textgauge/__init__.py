"""Evaluate generated text.

>>> import textgauge as tg
>>> scores = tg.score(["the cat sat on the mat"], [["the cat is on the mat"]], metrics=["chrf"])
>>> round(scores["chrf"].score, 2)
64.58

The names in `__all__` are the public interface. The modules below this one are internal.
"""

from textgauge._version import __version__
from textgauge.corpus import Corpus
from textgauge.errors import InputError
from textgauge.generation.api import generate, sweep
from textgauge.metrics.base import Metric
from textgauge.metrics.registry import metric
from textgauge.reranking.api import rerank
from textgauge.rewards.api import reward
from textgauge.run.api import evaluate, load, score
from textgauge.run.classify import classify
from textgauge.run.fitting import fit
from textgauge.run.parse.api import parse
from textgauge.run.probe.api import probe
from textgauge.run.run import Run
from textgauge.run.scores import Score, Scores
from textgauge.study.agreement import agreement
from textgauge.study.estimate.api import estimate
from textgauge.study.huse.api import huse
from textgauge.study.plan.api import plan_study
from textgauge.study.results.api import study_results
from textgauge.training.entry import train

__all__ = [
    "Corpus",
    "InputError",
    "Metric",
    "Run",
    "Score",
    "Scores",
    "__version__",
    "agreement",
    "classify",
    "estimate",
    "evaluate",
    "fit",
    "generate",
    "huse",
    "load",
    "metric",
    "parse",
    "plan_study",
    "probe",
    "rerank",
    "reward",
    "score",
    "study_results",
    "sweep",
    "train",
]


def __dir__() -> list[str]:
    return list(__all__)
