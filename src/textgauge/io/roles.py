"""Which field of a file is its key, and which has each role, such as the source or the system."""

from collections.abc import Sequence

from textgauge.errors import quoted
from textgauge.io import fields, values, vocabulary
from textgauge.io.options import Inputs
from textgauge.io.rows import Records, plain


def key_field(records: Records, inputs: Inputs, key: str | None) -> str | None:
    if inputs.key is not None and not fields.is_bare(records):
        if found := records.find(inputs.key) or records.key:
            return found
        if (
            plain(inputs.key) in vocabulary.ID_LIKE
            and len(own := records.among(vocabulary.ID_LIKE)) == 1
        ):
            records.warnings.append(
                f"{records.name} has no field {quoted(inputs.key)}, so {quoted(own[0])} is its key."
            )
            return own[0]
        return records.require(inputs.key, "--key")
    field = records.key or (key and records.find(key))
    if field and not records.key and not all(ids := values.tags(records, field)):
        if not any(ids):
            return None
        if not inputs.references and inputs.hypotheses:  # there is nothing to join it to
            records.warnings.append(
                f"{records.place(ids.index(''))}: {quoted(field)} is empty or missing, so the "
                "segments are known by their order instead."
            )
            return None
    return field


def taken_fields(
    records: Records, inputs: Inputs, key: str | None, named: Sequence[str]
) -> set[str]:
    """The fields that the user gave a role."""
    found = (records.find(name) for name in (*named, *inputs.fields.values()))
    return {field for field in (key, *found) if field}


def role_field(records: Records, inputs: Inputs, role: str, taken: set[str]) -> str | None:
    if role in inputs.fields:
        return records.find(inputs.fields[role])
    for field in records.among(vocabulary.ROLES[role]):
        free = field not in taken or plain(field) in (*vocabulary.MEANING, "docid", "doc")
        if free and any(value not in (None, "") for value in records.column(field)):
            if role != "system" or not _holds_prompts(records, field):
                return field
            records.warnings.append(
                f"{records.name}: {quoted(field)} looks like a prompt, so it was not taken to name "
                f"systems. --field system={field} takes it, and --field system= turns the role off."
            )
    if role == "source" and "text" in records.fields and "text" not in taken:
        return "text"
    return None


def _holds_prompts(records: Records, field: str) -> bool:
    names = {value for value in records.column(field) if isinstance(value, str)}
    return any(name.lower().startswith("you are ") or len(name.split()) > 12 for name in names)
