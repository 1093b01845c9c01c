"""The usual names of fields, in the form that `rows.plain` gives."""

import re
from typing import Final


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


_PREDICTIONS = _names(
    "hyp hyps prediction predictions predict predicted pred preds output outputs systemoutput "
    "modeloutput generated generatedtext generation decoded candidate candidates mt"
)
_EITHER_SIDE = _names(
    "response completion translation summary highlights answer answers caption captions"
)
TEXT: Final = _names("text texts sentence sentences")

#: Tiers, surest first. Two fields of one tier are ambiguous.
HYPOTHESIS: Final = (("hypothesis", "hypotheses"), _PREDICTIONS, _EITHER_SIDE, TEXT)
#: The tiers that follow `references` and the numbered fields.
TARGET: Final = _names("target targets tgt gold golds groundtruth humanreference referencetext")
LIKELY_REFERENCE: Final = (*_EITHER_SIDE, "label", "labels", "expected", "expectedoutput")
_FURTHER = "(alt|alternat(iv)?e|second|third|fourth|other|extra|additional)"
NUMBERED_REFERENCE: Final = re.compile(
    rf"(ref|reference)(s|\d*|[a-e]|{_FURTHER}\d*)|{_FURTHER}(ref|reference)s?\d*|(target|gold)\d+"
)

#: Fields that identify a segment in every file that has them.
IDS: Final = _names("id segmentid exampleid sampleid uid")
#: Those, and names that usually number the rows but are too vague to join files unasked.
ID_LIKE: Final = (*IDS, *_names("idx index lineid segid sentid sentenceid"))
#: Fields that identify a segment when outputs and references both have them.
SHARED_IDS: Final = _names("mr meaningrepresentation imageid gemid eid")
MEANING: Final = _names("mr meaningrepresentation")

#: For each role that `--field` takes, its names; the first that a file has is used.
ROLES: Final = {
    "system": _names("system systemid sysid systemname modelid model modelname"),
    "source": (*_names("source sources src input article prompt"), *MEANING),
    "table": (*_names("table tables triples tripleset infobox"), *MEANING),
    "context": _names("context contexts history"),
    "units": _names("units scus contentunits"),
    "unit_weights": _names("unitweights scuweights"),
    "unit_labels": _names("unitlabels sculabels"),
    "document": _names("doc docid documentid docname document"),
}

#: Together these mark the long table that `study export` writes.
JUDGEMENT_TABLE: Final = frozenset({"dimension", "protocol", "kind"})

_TEXTS = {*(name for tier in HYPOTHESIS for name in tier), *TARGET, *LIKELY_REFERENCE}


def names_text(name: str) -> bool:
    """Whether a field of this name would hold outputs or references."""
    return name in _TEXTS or bool(NUMBERED_REFERENCE.fullmatch(name))


def has_other_role(name: str) -> bool:
    """Whether a field of this name surely holds something other than outputs."""
    others = (IDS, SHARED_IDS, TARGET, *ROLES.values())
    return any(name in names for names in others) or bool(NUMBERED_REFERENCE.fullmatch(name))


def is_usual(name: str) -> bool:
    return names_text(name) or name in (*IDS, *SHARED_IDS, "table", "tables")
