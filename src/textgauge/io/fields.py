"""Which fields of a file hold the outputs, the references and the ids."""

import re
from collections.abc import Collection, Sequence
from itertools import chain, pairwise
from string import ascii_lowercase

from textgauge.errors import InputError, listed, quoted
from textgauge.io import vocabulary
from textgauge.io.rows import BARE, Records, plain


def is_bare(records: Records) -> bool:
    """Whether a file is no more than a list of texts."""
    return records.fields == [BARE] and not records.tabular


def shared_key(outputs: Sequence[Records], references: Sequence[Records]) -> str | None:
    """The field that joins these files when the user names none."""
    if stated := [file.key for file in (*references, *outputs) if file.key]:
        return "image_id" if "image_id" in stated else stated[0]
    for name in (*vocabulary.IDS, *vocabulary.SHARED_IDS):
        if all(any(file.among([name]) for file in side) for side in (outputs, references)):
            return name
    files = (*outputs, *references)
    return next((name for name in vocabulary.IDS if any(f.among([name]) for f in files)), None)


def hypothesis_fields(records: Records, named: Sequence[str], taken: Collection[str]) -> list[str]:
    flag = "--hypothesis-field"
    if named and not is_bare(records):
        return [records.require(name, flag) for name in named]
    for tier in vocabulary.HYPOTHESIS:
        if found := _sole(records, tier, taken, "outputs", flag):
            # A `summary` or a `text` may as well be the gold one, beside outputs of another name.
            sure = tier in vocabulary.HYPOTHESIS[:2] or _unexplained(records, taken) == found
            return found if sure else _guessed(records, found, "outputs", flag)
    return _last_field(records, taken, "outputs", flag)


def own_reference_fields(
    records: Records, named: Sequence[str], taken: Collection[str]
) -> list[str]:
    """The references that stand beside the outputs, if any do."""
    if named and not is_bare(records):
        return [records.require(name, "--reference-field") for name in named]
    if found := sure_reference_fields(records, taken):
        return found
    found = _sole(records, vocabulary.LIKELY_REFERENCE, taken, "references", "--reference-field")
    if found and not all(isinstance(value, str | list) for value in records.column(found[0])):
        return []
    return _guessed(records, found, "references", "--reference-field")


def reference_fields(records: Records, named: Sequence[str], taken: Collection[str]) -> list[str]:
    """The references of a file that was given for them."""
    flag = "--reference-field"
    if named and not is_bare(records):
        return [records.require(name, flag) for name in named]
    if found := sure_reference_fields(records, taken):
        return found
    for tier in (vocabulary.LIKELY_REFERENCE, *reversed(vocabulary.HYPOTHESIS)):
        if found := _sole(records, tier, taken, "references", flag):
            others = {f for f in records.fields if vocabulary.names_text(plain(f))} - {*taken}
            return _guessed(records, found, "references", flag) if len(others) > 1 else found
    return _last_field(records, taken, "references", flag)


def sure_reference_fields(records: Records, taken: Collection[str]) -> list[str]:
    free = [field for field in records.fields if field not in taken]
    for field in records.among(["references", "refs"]):
        values = records.column(field)
        if field in free and any(value and isinstance(value, list) for value in values):
            return [field]
    pattern = vocabulary.NUMBERED_REFERENCE
    numbered = [field for field in free if pattern.fullmatch(plain(field))]
    for stem in ("ref", "reference"):  # a later letter counts only in an unbroken series
        for before, letter in pairwise(ascii_lowercase[4:]):
            if not any(plain(field) == stem + before for field in numbered):
                break
            numbered += [f for f in free if plain(f) == stem + letter and f not in numbered]
    targets = [field for field in records.among(vocabulary.TARGET) if field in free]
    if targets and not any(any(records.column(field)) for field in numbered):
        return _sole(records, vocabulary.TARGET, taken, "references", "--reference-field")
    # `target` belongs with `target2`, but not with `reference`.
    stems = {plain(field).rstrip("0123456789") for field in numbered}
    return [field for field in targets if plain(field) in stems] + numbered


def note_other_outputs(records: Records, chosen: str, taken: Collection[str]) -> None:
    """Say which fields without a role might have held the outputs instead."""
    rivals = [
        field
        for field in records.among(chain(*vocabulary.HYPOTHESIS[:3]))
        if field not in taken and any(v and isinstance(v, str) for v in records.column(field))
    ]
    if rivals and plain(chosen) == "hypothesis" and records.among(["premise"]):
        _sole(records, [plain(f) for f in (chosen, *rivals)], (), "outputs", "--hypothesis-field")
    if rivals := rivals + _nameless_after(records, [chosen], taken):
        records.warnings.append(
            f"{records.name}: the outputs were taken from the field {quoted(chosen)}, not from "
            f"{listed([quoted(field) for field in rivals])}. --hypothesis-field names them."
        )


def note_other_references(records: Records, chosen: Sequence[str], taken: Collection[str]) -> None:
    """Say which fields without a role look like further references."""
    word = re.compile(r"(?i:(?<![a-z])(ref|reference|gold)s?)(?![a-z])|(?<=[a-z])Ref(erence)?\b")
    # Some files repeat their first reference in a field of its own.
    used = str([records.rows[0].get(field) for field in chosen])
    unused = [
        field
        for field in records.fields
        if field not in taken
        and (word.search(field) or vocabulary.NUMBERED_REFERENCE.fullmatch(plain(field)))
        and _holds_sentences(records, field)
        and not ((first := records.rows[0].get(field)) and repr(first) in used)
    ]
    if unused := unused + _nameless_after(records, chosen, taken):
        records.warnings.append(
            f"{records.name}: the references were taken from {listed([*map(quoted, chosen)])}, not "
            f"from {listed([*map(quoted, unused)])}. To use more, name each with --reference-field."
        )


def _holds_sentences(records: Records, field: str) -> bool:
    """Texts with a space or in a script without any, unlike ids, numbers and addresses."""
    cells = records.column(field)
    return any(isinstance(c, str) and (" " in c.strip() or not c.isascii()) for c in cells)


def _nameless_after(records: Records, chosen: Sequence[str], taken: Collection[str]) -> list[str]:
    """The columns that a merged header cell may span, since only its first gets the name."""
    found: list[str] = []
    for before, field in pairwise(records.fields if records.tabular else ()):
        nameless = re.fullmatch(r"(column|Unnamed:) \d+", field) and field not in taken
        if nameless and before in (*chosen, *found) and _holds_sentences(records, field):
            found.append(field)
    return found


def _sole(
    records: Records, names: Sequence[str], taken: Collection[str], what: str, flag: str
) -> list[str]:
    found = [field for field in records.among(names) if field not in taken]
    found += [f"{field}.1" for field in found if f"{field}.1" in records.fields]
    if len(found) > 1:
        raise InputError(
            f"{records.name} has the fields {listed([quoted(field) for field in found])}, any of "
            f"which may hold the {what}. Choose with {flag}."
        )
    return found


def _unexplained(records: Records, taken: Collection[str]) -> list[str]:
    """The fields of text whose names give them no other role than outputs."""
    return [
        field
        for field in records.fields
        if field not in taken
        and not vocabulary.has_other_role(plain(field))
        and isinstance(records.rows[0].get(field), str | list)
    ]


def _last_field(records: Records, taken: Collection[str], what: str, flag: str) -> list[str]:
    """The only field left, unless its name may really be the first row of a headless file."""
    free = [field for field in records.fields if field not in taken]
    named = len(records.fields) > 1 or not records.tabular
    if named and len(free) == 1 and free == _unexplained(records, taken):
        return _guessed(records, free, what, flag)
    headless = " If that row is data, add a header; a file of plain lines needs the ending .txt."
    raise InputError(
        f"{records.name} has no field that is known to hold {what}. {records.contents()} "
        f"Name one with {flag}.{headless if records.tabular else ''}"
    )


def _guessed(records: Records, found: list[str], what: str, flag: str) -> list[str]:
    records.warnings += [
        f"{records.name}: the {what} were taken from the field {quoted(field)}. {flag} names one."
        for field in found
    ]
    return found
