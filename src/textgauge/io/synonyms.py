"""A user's other ways to state the values of slots."""

from collections.abc import Mapping, Sequence
from typing import Final

from textgauge.errors import InputError, quoted
from textgauge.io.content import read_text
from textgauge.io.json_records import json_values

#: By attribute, then by value: other ways to say it.
Synonyms = Mapping[str, Mapping[str, Sequence[str]]]

_FORM: Final = 'Give JSON such as {"area": {"riverside": ["on the quay"]}}.'


def read_synonyms(path: str) -> Synonyms:
    text = read_text(path)
    if not text.lstrip().startswith("{"):
        raise InputError(f"{path} holds {quoted(text)}. {_FORM}")
    (_, synonyms), *more = json_values(text, path)
    if more:
        raise InputError(f"{path}, line {more[0][0]}: a second JSON value starts here. {_FORM}")
    for attribute, values in synonyms.items():
        if not isinstance(values, dict) or not all(
            isinstance(phrases, list) and all(isinstance(phrase, str) for phrase in phrases)
            for phrases in values.values()
        ):
            raise InputError(f"In {path}, {quoted(attribute)} has {quoted(values)}. {_FORM}")
    return dict(synonyms)
