"""Reads and writes the study file, which is TOML."""

import re
import tomllib
from collections.abc import Mapping
from typing import Any, Final

from pydantic import ValidationError

from textgauge.errors import InputError, import_extra, nearest, quoted
from textgauge.io.content import decode
from textgauge.io.files import AnyPath, read_bytes, replacing
from textgauge.study.design.model import FORMAT, Study

_HEAD: Final = """\
# A textgauge study. Edit it, then run `textgauge study serve` on it. Keep it from the raters: it
# names the systems. Once there are ratings, the questions and the rated items are fixed.
"""
#: Comments, by table and key.
_NOTES: Final = {
    "": {
        "language": "Of the outputs, for fonts and screen readers.",
        "show": "What raters see beside the outputs: source, table, context, references.",
    },
    "questions": {"labels": "From the low end of the scale to the high."},
    "comparison": {
        "size": "Outputs side by side.",
        "sets_per_item": "At most this many different sets of each item's outputs.",
    },
    "assignment": {
        "raters_per_item": "Different raters for each output, or each set of outputs.",
        "links": "Personal links. Raise it at any time.",
        "per_rater": "The most that one rater is given, besides checks. 0 is no limit.",
        "hold_minutes": "An item left unanswered for this long returns to the pool.",
    },
    "checks": {
        "attention": "How many checks of each kind are added for each ordinary item.",
        "damage": "How a degraded control is made: any of unrelated, drop, shuffle, repeat.",
    },
    "crowd": {
        "shared_link": "One link for all, which takes a Prolific or MTurk id.",
        "completion_code": "Shown at the end. If it is empty, each worker gets their own.",
        "completion_url": "Offered at the end, such as Prolific's completion link.",
    },
    "methods": {
        "recruitment": "For the paper: who rated, and how they were found and paid.",
        "sampled_from": "Delete this if you choose items by hand: it says that they are random.",
    },
}


def load_study(path: AnyPath) -> Study:
    text = decode(read_bytes(path), str(path), "utf-8", [])
    try:
        fields = tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # a number of 5,000 digits is no TOMLDecodeError
        raise InputError(
            f"{path} is not a study file in TOML: {error}. Mend it, or write one with "
            "`textgauge study create`."
        ) from error
    return parse_study(fields, str(path))


def parse_study(fields: Mapping[str, Any], name: str) -> Study:
    version = fields.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"{name} is a study of format {version}, and this textgauge reads up to {FORMAT}. "
            "Upgrade textgauge."
        )
    try:
        return Study.model_validate(fields)
    except ValidationError as error:
        # A misspelt key is also a missing one, and is the more useful of the two to hear of.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        raise InputError(f"{name}: {_complaint(first)}") from error


def _complaint(error: Mapping[str, Any]) -> str:
    place = " ".join(str(part + 1) if isinstance(part, int) else part for part in error["loc"])
    if error["type"] == "value_error":
        return f"{error['ctx']['error']}."
    if error["type"] == "missing":
        return f"`{place}` is missing. Add it."
    if error["type"] == "extra_forbidden":
        tables = Study.model_json_schema()["$defs"].values()
        keys = [*Study.model_fields, *(key for table in tables for key in table["properties"])]
        key = error["loc"][-1]
        remedy = " It belongs in another table." if key in keys else nearest(key, keys)
        return f"`{place}` is not a setting.{remedy or ' Remove it.'}"
    wanted = error["msg"]
    if error["type"] == "string_pattern_mismatch":
        wanted = "It must start with https://" if "url" in place else "It must not be blank"
    return f"`{place}` is {quoted(error['input'])}. {wanted}."


def save_study(study: Study, path: AnyPath) -> None:
    fields = study.model_dump(exclude_none=True, exclude={"items", "questions"})
    if not study.compares:
        del fields["comparison"]
    tables = {name: fields.pop(name) for name in _NOTES if name in fields}
    blocks = [_HEAD, _block("", "", fields)]
    for question in study.questions:
        blocks.append(
            _block("[[questions]]", "questions", question.model_dump(exclude_defaults=True))
        )
    blocks += [_block(f"[{name}]", name, table) for name, table in tables.items()]
    for item in study.items:
        own = item.model_dump(exclude_defaults=True, exclude={"outputs"})
        blocks.append(
            _block("[[items]]", "items", own) + _block("[items.outputs]", "items", item.outputs)
        )
    try:
        content = "\n".join(blocks).encode()
    except UnicodeEncodeError as error:
        raise InputError("An option holds bytes that are not UTF-8. Type it again.") from error
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def _block(header: str, table: str, fields: Mapping[str, Any]) -> str:
    writer = import_extra("tomli_w", extra="study", purpose="Writing a study")
    lines = [f"{header}\n"] if header else []
    for key, value in fields.items():
        if note := _NOTES.get(table, {}).get(key):
            lines.append(f"# {note}\n")
        # Only for prose: a string of several lines would not keep an output's carriage returns.
        line = writer.dumps({key: value}, multiline_strings=(table, key) == ("", "instructions"))
        if isinstance(value, list):
            line = re.sub(r"\[\n +(.*),\n +(.*),\n(?: +(.*),\n)? +\]", _row, line)
        lines.append(line)
    return "".join(lines)


def _row(cells: re.Match[str]) -> str:
    """A table's record on one line."""
    return f"[{', '.join(filter(None, cells.groups()))}]"
