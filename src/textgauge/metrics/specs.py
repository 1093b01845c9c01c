"""The text form of a metric: `name` or `name:key=value,key=value`. A signature is one too."""

import re
from collections.abc import Iterable

from textgauge.errors import InputError, quoted

_ESCAPES = {"%": "%25", ",": "%2C", " ": "%20"}
_UNESCAPES = {code: character for character, code in _ESCAPES.items()}

# A comma starts another metric unless an option or a number follows it.
_NEXT_METRIC = re.compile(r",(?!\s*(?:[\w-]+\s*=|[-\d.]))")
_NEXT_OPTION = re.compile(r",(?![\s]*[-\d.])")


def split_specs(text: str) -> list[str]:
    """The specs in a comma-separated list.

    >>> split_specs("bleu:order=2,lowercase=true,chrf++")
    ['bleu:order=2,lowercase=true', 'chrf++']
    """
    return [spec for part in _NEXT_METRIC.split(text) if (spec := part.strip())]


def parse_spec(spec: str) -> tuple[str, dict[str, str]]:
    """The name and options of one spec.

    >>> parse_spec("bleu:weights=0.5,0.5,tokenize=char")
    ('bleu', {'weights': '0.5,0.5', 'tokenize': 'char'})
    """
    name, _, rest = (part.strip() for part in spec.partition(":"))
    if "|" in name or name == "nrefs":
        raise InputError(
            f"{quoted(spec)} looks like one of sacreBLEU's signatures. Write its settings as "
            "options, as in bleu:tokenize=13a,smooth=exp,lowercase=false."
        )
    if "=" in name:
        raise InputError(
            f"{quoted(spec)} has no colon after the metric's name. Write name:key=value,key=value."
        )
    options: dict[str, str] = {}
    for item in filter(str.strip, _NEXT_OPTION.split(rest)):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not equals:
            raise InputError(
                f"{quoted(item)} in {quoted(spec)} has no value. Write name:key=value,key=value."
            )
        if key in options:
            raise InputError(f"{quoted(spec)} sets the option {key} twice. Keep one.")
        options[key] = re.sub("|".join(_UNESCAPES), lambda code: _UNESCAPES[code[0]], value)
    return name, options


def format_spec(name: str, options: Iterable[tuple[str, str]]) -> str:
    escapes = str.maketrans(_ESCAPES)
    return f"{name}:" + ",".join(f"{key}={value.translate(escapes)}" for key, value in options)
