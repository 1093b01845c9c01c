"""Frames that a semantic role labeller or a person made, from a JSON Lines file."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Final, get_args

from textgauge.errors import InputError, counted, quoted
from textgauge.io.content import read_text
from textgauge.io.json_records import json_values
from textgauge.metrics.semantic.frames import Frame, Role

_ROLES: Final[dict[str, Role]] = {
    **{role: role for role in get_args(Role) if role != "did"},
    "0": "who",
    "1": "what",
    **dict.fromkeys(("2", "3", "4", "5", "a", "m-gol"), "whom"),
    "m-tmp": "when",
    **dict.fromkeys(("m-loc", "m-dir"), "where"),
    **dict.fromkeys(("m-cau", "m-prp", "m-pnc"), "why"),
}
_PROPBANK: Final = re.compile(r"(?:[rc]-)?a(?:rg)?-?([0-5a]|m-[a-z]{3})")
_EXAMPLE: Final = (
    '{"text": "Ann sang", "frames": [{"predicate": "sang", "arguments": [["ARG0", "Ann"]]}]}'
)


def supplied_frames(path: str, texts: Iterable[str]) -> dict[str, list[Frame]]:
    """Each text's frames. The file must have every text that is not blank; spaces do not count."""
    known = _read(read_text(path), path)
    found = {text: known.get(_key(text)) for text in texts}
    if lacking := [text for text, frames in found.items() if frames is None]:
        raise InputError(
            f"{path} has no line for {counted(len(lacking), 'text')}, such as {quoted(lacking[0])}."
            ' Add every output and reference to it, with "frames": [] if it has no predicate.'
        )
    return {text: frames or [] for text, frames in found.items()}


def _key(text: str) -> str:
    return unicodedata.normalize("NFC", "".join(text.split()))


@lru_cache(maxsize=2)
def _read(content: str, path: str) -> Mapping[str, list[Frame]]:
    known: dict[str, list[Frame]] = {"": []}
    values = list(json_values(content, path))
    if len(values) == 1 and isinstance(values[0][1], list):  # one array, and not JSON Lines
        values = [(values[0][0], record) for record in values[0][1]]
    for number, record in values:
        place = f"{path}, line {number}"
        try:
            text = _typed(record["text"], str)
            frames = [_frame(frame, text, place) for frame in _typed(record["frames"], list)]
        except InputError:
            raise
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{place}: found {quoted(record)}. Write it as {_EXAMPLE}") from None
        if known.setdefault(_key(text), frames) != frames:
            raise InputError(f"{place}: this text has other frames on an earlier line. Keep one.")
    return known


def _typed(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(value)
    return value


def _frame(record: Any, text: str, place: str) -> Frame:
    def phrase(value: Any) -> str:
        words = _typed(value, str).split()
        if not words or not all(word in text for word in words):
            raise InputError(f"{place}: {quoted(value)} is not in the text. Use the text's words.")
        return " ".join(words)

    pairs = (_typed(pair, list) for pair in _typed(record["arguments"], list))
    arguments = tuple((_role(_typed(label, str), place), phrase(words)) for label, words in pairs)
    return Frame(phrase(record["predicate"]), arguments)


def _role(label: str, place: str) -> Role:
    if match := _PROPBANK.fullmatch(label.lower()):
        return _ROLES.get(match[1], "how")
    if label.lower() in get_args(Role) and (role := _ROLES.get(label.lower())):
        return role
    raise InputError(
        f"{place}: {quoted(label)} is no role of an argument. Use who, what, whom, when, where, "
        "why or how, or a PropBank label such as ARG0 or ARGM-TMP."
    )
