"""The ratings that JSON records mark as better when lower."""

from typing import Final

from textgauge.io.rows import Records

FIELD: Final = "lower_is_better"


def marked_lower(records: Records) -> tuple[str, ...]:
    marks = records.column(FIELD) if FIELD in records.fields else ()
    return tuple(sorted({str(name) for own in marks if isinstance(own, list) for name in own}))
