"""Any file of records, as rows of named fields."""

from collections.abc import Collection, Sequence

from textgauge.errors import InputError
from textgauge.io.content import decode_blocks, head, joined, read_content, shown
from textgauge.io.files import AnyPath
from textgauge.io.formats import apparent_format, format_of
from textgauge.io.generations import as_records, marks_generations, parse_generations
from textgauge.io.rows import Records, plain
from textgauge.io.vocabulary import is_usual


def read_records(
    path: AnyPath,
    *,
    fields: Collection[str] = (),
    format: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Records:
    """The rows of a JSON Lines, JSON, CSV, TSV, xlsx, XML or SGML file, gzipped or not.

    `fields` are names that the caller will look for; they help to find a header below a title.
    Where neither `format` nor the file's name states the format, the content decides.
    """
    format = format or format_of(path)
    return parse_records(read_content(path), shown(path), format, fields, encoding, sheet)


def parse_records(
    content: bytes | Sequence[bytes],
    name: str,
    format: str | None,
    fields: Collection[str],
    encoding: str | None,
    sheet: str | None,
) -> Records:
    """From a file's bytes, or from blocks of them. The rows are spooled if the blocks are."""
    blocks = [content] if isinstance(content, bytes) else content
    asked = set(map(plain, fields))

    def expected(field: str) -> bool:
        return field in asked or is_usual(field)

    if format == "xlsx":
        from textgauge.io.workbook import workbook_records

        return workbook_records(joined(blocks, name), name, expected, sheet)
    warnings: list[str] = []
    text = decode_blocks(blocks, name, encoding, warnings)
    # Pasted from Markdown.
    if head(text, 3) == "```" and (whole := joined(text, name)).rstrip().endswith("\n```"):
        text = [whole[whole.index("\n") : whole.rindex("```")]]
    if not any(piece.strip() for piece in text):
        raise InputError(f"{name} is empty, so there are no segments to score.")
    format = format or apparent_format(head(text, 4096))
    if format in ("json", "jsonl") and marks_generations(blocks):
        records = as_records(parse_generations(blocks, name), name)
    elif format in ("json", "jsonl"):
        from textgauge.io.json_records import json_records

        records = json_records(text, name, expected, lines=format == "jsonl")
    elif format in ("csv", "tsv"):
        from textgauge.io.delimited import delimited_records

        records = delimited_records(text, name, expected, "," if format == "csv" else "\t")
    elif format == "sgml":
        from textgauge.io.wmt import sgml_records

        records = sgml_records(joined(text, name), name)
    else:
        from textgauge.io.xml_records import xml_records

        document = joined(text, name) if encoding else joined(blocks, name)
        records, warnings = xml_records(document, name), []
    if not records.rows:
        raise InputError(f"{name} holds no records, so there are no segments to score.")
    if records.key is None and "image_id" in records.fields and "caption" in records.fields:
        records.key = "image_id"  # COCO, whose `id` numbers the captions
    records.warnings[:0] = warnings
    return records
