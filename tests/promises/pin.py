"""Adds what is new to public.txt: `python -m tests.promises.pin`."""

import re
import sys
from pathlib import Path

FILE = Path(__file__).with_name("public.txt")
COMMAND = "python -m tests.promises.pin"
HEADING = f"""\
# What programs may rely on. A line may gain names, but not lose or change them.
# `{COMMAND}` adds what is new.
# #1 is a position, = a default, [a|b] the choices, and (name) a parameter with no keyword.
"""


def today():
    from tests.promises import command_surface, python_surface

    lines = [*python_surface.lines(), *command_surface.lines()]
    return HEADING + "".join(
        f"{f'{name}: ' + '; '.join(own)}".rstrip() + "\n" for name, own in lines
    )


def breaks(pinned, text):
    """What a program that was written against `pinned` would miss in `text`."""
    before, after = _read(pinned), _read(text)
    for subject, items in before.items():
        if subject not in after:
            yield f"{subject} is gone"
            continue
        for name, words in after[subject].items():
            if "required" in words and "required" not in items.get(name, ()):
                yield f"{subject} now requires {name}"
        for name, words in items.items():
            if name not in after[subject]:
                yield f"{subject} has lost {name}"
            elif _kept(words) - _kept(now := after[subject][name]):
                yield f"{subject}: {name} was {' '.join(words)!r}, and is {' '.join(now)!r}"


def additions(pinned, text):
    known = set(pinned.splitlines())
    return [line.partition(": ")[0] for line in text.splitlines() if line not in known]


def complaint(found):
    return (
        "This breaks programs that use textgauge:\n  " + "\n  ".join(found) + "\n"
        f"Restore it. Only if no release had it, delete its line from {FILE.name} and run {COMMAND}"
    )


def _read(text):
    """{subject: {name: words}}"""
    found = {}
    for line in text.splitlines():
        if not line.startswith("#"):
            subject, _, rest = line.partition(":")
            items = (re.findall(r"[^ \[\]|]+", item) for item in rest.split("; ") if item.strip())
            found[subject] = {name: words for name, *words in items}
    return found


def _kept(words):
    """An optional value that gains a default has changed, but a required one may be let go."""
    is_bare = not any(word == "required" or word.startswith("=") for word in words)
    return {*words, *["no default"] * is_bare} - {"required"}


if __name__ == "__main__":
    text = today()
    if found := list(breaks(FILE.read_text(encoding="utf-8"), text)):
        sys.exit(complaint(found))
    FILE.write_text(text, encoding="utf-8", newline="\n")
