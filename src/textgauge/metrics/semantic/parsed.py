"""What the metrics that parse their texts share."""

from collections.abc import Iterable, Iterator

from textgauge.corpus import Corpus
from textgauge.metrics.options import option
from textgauge.models.parsers.trained import long_text_warning
from textgauge.models.syntax.parsing import DEFAULT_PARSER, long_texts
from textgauge.text.english import looks_english


def parser_option() -> str:
    """The field `parser`."""
    return option(DEFAULT_PARSER, "A spaCy pipeline, a trained parser's folder, or a .conllu file.")


def all_texts(corpus: Corpus) -> Iterator[str]:
    assert corpus.references is not None
    for texts in (corpus.references.texts, *corpus.systems.values()):
        yield from texts


def length_warnings(
    metric: str, parser: str, corpus: Corpus, texts: Iterable[str]
) -> Iterator[str]:
    """A warning if any of these texts of the corpus has a sentence that is parsed in pieces."""
    assert corpus.references is not None
    if long := long_texts(parser, texts):
        rows = zip(corpus.references, *corpus.systems.values(), strict=True)
        segments = [i for i, (group, *outputs) in enumerate(rows) if long & {*group, *outputs}]
        yield f"{metric}: {long_text_warning(corpus.cite(segments))}"


def is_foreign(corpus: Corpus) -> bool:
    assert corpus.references is not None
    return not looks_english(corpus.references.texts)
