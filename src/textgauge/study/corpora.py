"""The outputs that a study rated, as corpora that metrics can score."""

from textgauge.corpus import Corpus
from textgauge.errors import InputError
from textgauge.io.corpora import build_corpora
from textgauge.io.options import Inputs
from textgauge.io.record_parts import system_parts
from textgauge.io.rows import numbered
from textgauge.study.files.rated_records import rated_records
from textgauge.study.judgements import Ratings
from textgauge.study.values import require_ratings


def corpora_of(ratings: Ratings) -> list[Corpus]:
    """The same as reading its export of rated records."""
    require_ratings(ratings)
    records = numbered(ratings.name, list(rated_records(ratings)))
    if any("hypothesis" not in row for row in records.rows):
        raise InputError(
            f"{ratings.name} does not hold the texts that were rated. Give the outputs, and this "
            "file with --ratings."
        )
    parts, _ = system_parts(records, Inputs(hypothesis_fields=("hypothesis",)), "id")
    systems = {str(name): part for name, part in parts}
    return build_corpora(systems, [*ratings.warnings, *records.warnings])
