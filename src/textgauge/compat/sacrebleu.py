"""sacreBLEU's functions. A corpus's `references` are streams: `references[k][i]` is of segment i.

>>> corpus_bleu(["Heck no !", "It rained all day ."], [["Heck yes !", "It rained all day ."]])
BLEU = 81.33 87.5/66.7/75.0/100.0 (BP = 1.000 ratio = 1.000 hyp_len = 8 ref_len = 8)
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import cast

from textgauge.compat.inputs import STREAMS, corpus_of_sentence, corpus_of_streams, warn_once
from textgauge.compat.scores import (
    BLEUScore,
    CHRFScore,
    TERScore,
    bleu_score,
    chrf_score,
    ter_score,
)
from textgauge.corpus import Corpus
from textgauge.engine.checks import corpus_warnings
from textgauge.engine.measuring import measure
from textgauge.errors import InputError
from textgauge.io.warning_kinds import Tokenised, Transposed
from textgauge.metrics.base import Array, Metric
from textgauge.metrics.overlap.bleu import Bleu
from textgauge.metrics.overlap.chrf import Chrf
from textgauge.metrics.overlap.ter import Ter
from textgauge.threads import thread_count

__all__ = [
    "corpus_bleu",
    "corpus_chrf",
    "corpus_ter",
    "raw_corpus_bleu",
    "sentence_bleu",
    "sentence_chrf",
    "sentence_ter",
]

Sentences = Iterable[str | None]
Streams = Iterable[Sentences]

_DOWNLOADED = ("spm", "flores101", "flores200", "spBLEU-1K")
# Thai to Myanmar, Khmer, kana and Han: a quick test that spares other text the thorough one.
_UNSPACED_BLOCKS = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]")


def corpus_bleu(
    hypotheses: Iterable[str],
    references: Streams,
    smooth_method: str = "exp",
    smooth_value: float | None = None,
    force: bool = False,
    lowercase: bool = False,
    tokenize: str | None = "13a",
    use_effective_order: bool = False,
) -> BLEUScore:
    """BLEU of a corpus. `force` silences the warning about text that looks tokenised."""
    metric = _bleu(smooth_method, smooth_value, lowercase, tokenize, use_effective_order)
    return bleu_score(metric, _totals(metric, hypotheses, references, force))


def raw_corpus_bleu(
    hypotheses: Iterable[str], references: Streams, smooth_value: float | None = 0.1
) -> BLEUScore:
    """BLEU of a corpus that is already tokenised, with floor smoothing and effective order."""
    return corpus_bleu(hypotheses, references, "floor", smooth_value, True, False, "none", True)


def sentence_bleu(
    hypothesis: str,
    references: Sentences,
    smooth_method: str = "exp",
    smooth_value: float | None = None,
    lowercase: bool = False,
    tokenize: str | None = "13a",
    use_effective_order: bool = True,
) -> BLEUScore:
    """BLEU of one hypothesis against a list of its references."""
    metric = _bleu(smooth_method, smooth_value, lowercase, tokenize, use_effective_order)
    corpus = corpus_of_sentence(hypothesis, references)
    rows = metric.statistics(corpus, 1)
    _check_script(metric, corpus, rows)
    return bleu_score(metric, rows.tolist()[0][0])


def corpus_chrf(
    hypotheses: Iterable[str],
    references: Streams,
    char_order: int = 6,
    word_order: int = 0,
    beta: float = 2,
    remove_whitespace: bool = True,
    eps_smoothing: bool = False,
) -> CHRFScore:
    """chrF of a corpus; chrF++ with `word_order=2`."""
    metric = _chrf(char_order, word_order, beta, remove_whitespace, eps_smoothing)
    return chrf_score(metric, beta, [_totals(metric, hypotheses, references)])


def sentence_chrf(
    hypothesis: str,
    references: Sentences,
    char_order: int = 6,
    word_order: int = 0,
    beta: float = 2,
    remove_whitespace: bool = True,
    eps_smoothing: bool = False,
) -> CHRFScore:
    """chrF of one hypothesis against the best of its references."""
    metric = _chrf(char_order, word_order, beta, remove_whitespace, eps_smoothing)
    corpus = corpus_of_sentence(hypothesis, references)
    pairs = metric.pair_statistics(corpus, 1)
    _check_script(metric, corpus, pairs)
    return chrf_score(metric, beta, pairs.tolist()[0])


def corpus_ter(
    hypotheses: Iterable[str],
    references: Streams,
    normalized: bool = False,
    no_punct: bool = False,
    asian_support: bool = False,
    case_sensitive: bool = False,
) -> TERScore:
    """TER of a corpus."""
    metric = _ter(normalized, no_punct, asian_support, case_sensitive)
    return ter_score(*_totals(metric, hypotheses, references))


def sentence_ter(
    hypothesis: str,
    references: Sentences,
    normalized: bool = False,
    no_punct: bool = False,
    asian_support: bool = False,
    case_sensitive: bool = False,
) -> TERScore:
    """TER of one hypothesis: the fewest edits to any reference, over their mean length."""
    metric = _ter(normalized, no_punct, asian_support, case_sensitive)
    corpus = corpus_of_sentence(hypothesis, references)
    pairs = metric.pair_statistics(corpus, 1)
    _check_script(metric, corpus, pairs)
    _, lengths, edits = zip(*pairs.tolist()[0], strict=True)
    return ter_score(min(edits), sum(lengths) / len(lengths))


@lru_cache(maxsize=64)
def _bleu(
    smooth: str, value: float | None, lowercase: bool, tokenize: str | None, effective: bool
) -> Bleu:
    if tokenize in _DOWNLOADED:
        raise InputError(
            f"tokenize={tokenize!r} needs a model that sacreBLEU downloads. With that file, use "
            "tg.score(..., 'bleu:tokenize=spm,spm_model=FILE')."
        )
    if smooth not in ("exp", "none", "floor", "add-k"):
        raise InputError(f"smooth_method cannot be {smooth!r}. Use exp, none, floor or add-k.")
    return Bleu(
        smooth=smooth,  # type: ignore[arg-type]
        smooth_value=value if smooth in ("floor", "add-k") else None,
        lowercase=bool(lowercase),
        tokenize="13a" if tokenize is None else tokenize,
        effective_order=bool(effective),
    )


@lru_cache(maxsize=64)
def _chrf(characters: int, words: int, beta: float, remove_whitespace: bool, eps: bool) -> Chrf:
    return Chrf(
        char_order=characters,
        word_order=words,
        beta=beta,
        whitespace=not remove_whitespace,
        eps_smoothing=bool(eps),
    )


@lru_cache(maxsize=64)
def _ter(normalized: bool, no_punct: bool, asian_support: bool, case_sensitive: bool) -> Ter:
    return Ter(
        normalized=bool(normalized),
        no_punct=bool(no_punct),
        asian_support=bool(asian_support),
        case_sensitive=bool(case_sensitive),
    )


def _totals(
    metric: Metric, hypotheses: Iterable[str], references: Streams, force: bool = False
) -> list[float]:
    corpus = corpus_of_streams(hypotheses, references)
    found = measure({"": metric}, corpus, thread_count(None), lambda _: None)[""]
    for warning in chain(corpus_warnings(corpus, [metric]), found.warnings):
        if isinstance(warning, Transposed):
            warn_once(f"The references were taken as given, but they look transposed. {STREAMS}")
        elif not (force and isinstance(warning, Tokenised)):
            warn_once(warning)
    return cast(list[float], found.statistics[0].sum(axis=0).tolist())


def _check_script(metric: Metric, corpus: Corpus, statistics: Array) -> None:
    """Warn if the tokeniser does not suit the script, which one sentence is enough to show."""
    assert corpus.references is not None
    if _UNSPACED_BLOCKS.search(corpus.references.texts[0]):
        for warning in metric.warnings(corpus, statistics):
            warn_once(warning)
