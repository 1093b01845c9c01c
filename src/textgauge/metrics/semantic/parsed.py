"""What the metrics that parse their texts share."""

from collections.abc import Iterator

from textgauge.corpus import Corpus
from textgauge.metrics.options import option
from textgauge.models.syntax.parsing import DEFAULT_PARSER
from textgauge.text.english import looks_english


def parser_option() -> str:
    """The field `parser`."""
    return option(DEFAULT_PARSER, "A spaCy pipeline, a trained parser's folder, or a .conllu file.")


def all_texts(corpus: Corpus) -> Iterator[str]:
    assert corpus.references is not None
    for texts in (corpus.references.texts, *corpus.systems.values()):
        yield from texts


def is_foreign(corpus: Corpus) -> bool:
    assert corpus.references is not None
    return not looks_english(corpus.references.texts)
