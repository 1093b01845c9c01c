"""Labels of content units, as REALSumm and the `pyramid` metric have them."""

from textgauge.errors import InputError, counted
from textgauge.io import values, vocabulary
from textgauge.study.files.rows import Rows
from textgauge.study.judgements import Question
from textgauge.validation import as_votes


def read_presence(rows: Rows) -> None:
    """Whether an output holds each content unit: a label for each, or its raters' votes."""
    field = rows.columns.take(*vocabulary.ROLES["unit_labels"])
    if field is None:
        return
    rows.columns.used.discard(field)
    question = Question(name="pyramid", protocol="pyramid")
    # An export has the scores beside the labels that they come from.
    if rows.questions.pop(question.name, None):
        rows.judgements = [j for j in rows.judgements if j.question != question.name]
    for i, votes in enumerate(values.number_lists(rows.records, field, as_votes)):
        rows.columns.used.add(field)
        weights = rows.described["unit_weights"][i] if "unit_weights" in rows.described else ()
        units = rows.described["units"][i] if "units" in rows.described else ()
        if votes and any(own and len(own) != len(votes) for own in (units, weights)):
            raise InputError(
                f"{rows.records.place(i)}: there are {counted(len(votes), 'label')}, but not as "
                "many units or weights. Give one for each unit."
            )
        if any(vote not in (0, 1) for own in votes for vote in own):
            raise InputError(f"{rows.records.place(i)}: a unit's label must be 0 or 1. Mend it.")
        size = max(map(len, votes), default=0)
        raters = rows.raters_of(i, question.name, size)
        known = len(raters) == size and all(len(own) == size for own in votes)
        for k in range(size):
            present = tuple(bool(own[k]) if k < len(own) else None for own in votes)
            rows.add(i, question, rows.system(i), raters[k] if known else None, present=present)
