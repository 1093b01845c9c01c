"""Turns tables that hold several judgements in a row into those with one."""

import re
from dataclasses import replace
from typing import Final

from textgauge.errors import InputError, listed, quoted
from textgauge.io import footers, values, vocabulary
from textgauge.io.rating_fields import ROLES, identifies
from textgauge.io.rows import Records, plain
from textgauge.study.files.choices import COMPARING
from textgauge.study.files.columns import PLACEHOLDERS, Columns

#: sys1, quality_2, model_a, score_left.
_PLACED: Final = re.compile(r"(.*?[^\W\d_])(?:[\W_]*(\d+)|[\W_]+([a-h]|left|right))", re.IGNORECASE)
_MOST_SYSTEMS: Final = 30
_TICKS: Final = {"true": True, "1": True, "false": False, "0": False, "": False}


def without_summaries(records: Records) -> Records:
    return footers.without_summaries(records, records.among(ROLES["item"])[:1])


def one_hot_joined(records: Records, pattern: str) -> Records:
    """A column of ticks for each answer becomes one of answers.

    The pattern's two groups are the question and the answer in a column's name.
    """
    questions: dict[str, dict[str, str]] = {}
    for field in records.fields:
        if match := re.fullmatch(pattern, field):
            questions.setdefault(match[1], {})[match[2]] = field
    for question, answers in questions.items():
        ticks = [
            [_TICKS.get(values.label(row.get(field)).casefold()) for field in answers.values()]
            for row in records.rows
        ]
        single = all(None not in own and own.count(True) < 2 for own in ticks)
        if single and len(answers) > 1 and question not in records.fields:
            rows = [
                {field: cell for field, cell in row.items() if field not in answers.values()}
                | {question: list(answers)[own.index(True)] if any(own) else ""}
                for row, own in zip(records.rows, ticks, strict=True)
            ]
            records = replace(records, rows=rows)
    return records


def unfolded(columns: Columns) -> Records:
    """A row with sys1, sys2, ... and quality1, quality2, ... becomes one row for each system."""
    records, placed = columns.records, dict[str, dict[str, str]]()
    for field in records.fields:
        if match := _PLACED.fullmatch(field):
            placed.setdefault(match[1], {})[(match[2] or match[3]).casefold()] = field
    named = next((stem for stem in placed if plain(stem) in ROLES["system"]), None)
    systems = placed.get(named or "", {})
    stems = {stem: own for stem, own in placed.items() if own.keys() == systems.keys()}
    beside = (field for stem, own in stems.items() if stem != named for field in own.values())
    if len(systems) < 2 or records.among(COMPARING) or not any(map(columns.holds_ratings, beside)):
        return records
    names = {name for field in systems.values() for name in columns.labels(field)}
    if len(names) > max(_MOST_SYSTEMS, len(records.rows)):  # they are the outputs
        return records
    folded = {field for own in stems.values() for field in own.values()}
    rows, lines = [], []
    for row, line in zip(records.rows, records.lines, strict=True):
        common = {field: cell for field, cell in row.items() if field not in folded}
        for place, field in systems.items():
            if values.label(row.get(field)):
                # RankME's files call each system's output its `ref`.
                own = {"output" if s == "ref" else s: row.get(f[place]) for s, f in stems.items()}
                rows.append(common | own)
                lines.append(line)
    return replace(records, rows=rows, lines=lines)


def by_pattern(columns: Columns, pattern: str, name: str) -> Columns:
    """A row for each cell of the columns whose names fit, as Q{item}_{system} fits Q7_base.

    `name` is the rating's, unless the pattern or a field gives it.
    """
    records, expression = columns.records, _expression(pattern)
    free = [
        field
        for field in records.fields
        if not (field in columns.used or identifies(field) or vocabulary.names_text(plain(field)))
    ]
    parts = {f: m.groupdict() for f in free if (m := expression.fullmatch(" ".join(f.split())))}
    if not parts:
        raise InputError(
            f"No column of {records.name} fits --columns {quoted(pattern)}. {records.contents()}"
        )
    roles = {PLACEHOLDERS[key]: f"{{{key}}}" for key in expression.groupindex}
    if both := [role for role in roles if columns.reading.fields.get(role)]:
        raise InputError(f"--columns and --field both give the {listed(both)}. Keep one.")
    systems = columns.in_role("system")
    known = "rater" in roles | columns.roles or len(set(systems)) == len(systems) > 1
    if by_row := "item" in roles and not known:
        roles["rater"] = "{rater}"
        records.warnings.append(
            f"{records.name} has no 'rater' field, so each row was taken to be another rater's."
        )
    rows, lines = [], []
    for row, line in zip(records.rows, records.lines, strict=True):
        common = {field: cell for field, cell in row.items() if field not in parts}
        common |= {"{rater}": f"row{line}"} if by_row else {}
        for field, own in parts.items():
            named = {f"{{{key}}}": part for key, part in own.items()}
            rows.append(common | named | {name: row.get(field)})
            lines.append(line)
    roles |= {} if plain(name) in COMPARING else {"value": name}
    reading = replace(columns.reading, across=None, fields={**columns.reading.fields, **roles})
    return Columns(replace(records, rows=rows, lines=lines), reading)


def _expression(pattern: str) -> re.Pattern[str]:
    def piece(text: str) -> str:
        if text == "*":
            return ".*?"
        if text[1:-1] in PLACEHOLDERS and text[0] == "{":
            # Where a name can be cut in two ways, the system gets the most: gpt_4_fluency.
            return f"(?P<{text[1:-1]}>.+{'' if text == '{system}' else '?'})"
        return re.escape(text)

    pieces = re.split(r"(\*|\{\w+\})", re.sub(r"\*+", "*", " ".join(pattern.split())))
    return re.compile("".join(map(piece, pieces)), re.IGNORECASE)
