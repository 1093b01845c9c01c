"""Reads the manual's pages: their blocks of code, their commands and their links."""

import re
import shlex
from dataclasses import dataclass
from itertools import dropwhile, groupby
from pathlib import Path

ROOT = Path(__file__).parents[2]
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)
_PROMPT = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.M)
_OPERATORS = set("|&;<>")


@dataclass(frozen=True)
class Page:
    path: Path
    text: str

    @property
    def name(self):
        return self.path.relative_to(ROOT).as_posix()

    def blocks(self, language):
        return [code for kind, code in _BLOCK.findall(self.text) if kind == language]

    @property
    def prose(self):
        return _BLOCK.sub("", self.text)

    @property
    def session(self):
        """Each command of the console blocks, with the output that is shown under it."""
        steps = []
        for block in self.blocks("console"):
            _, *parts = _PROMPT.split(block)
            steps += zip(parts[::2], parts[1::2], strict=True)
        return [(command.replace("\\\n", ""), shown) for command, shown in steps]

    @property
    def commands(self):
        """The arguments of every call of textgauge, in shell blocks and console blocks."""
        script = "".join(self.blocks("sh") + self.blocks("")).replace("\\\n", "")
        lines = script.splitlines() + [command for command, _ in self.session]
        return [call[1:] for line in lines for call in calls(line) if call[:1] == ["textgauge"]]

    @property
    def links(self):
        """The file and the anchor of each link that stays in the repository."""
        targets = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", self.prose)
        return [
            ((self.path.parent / file).resolve() if file else self.path, anchor)
            for file, anchor in targets
        ]

    @property
    def anchors(self):
        """Those that GitHub gives the headings."""
        headings = re.findall(r"^#+ (.*)", self.prose, re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def calls(line):
    """The words between a line's pipes and redirections, less the variables that it sets."""
    words = shlex.shlex(line, posix=True, punctuation_chars=True)
    words.whitespace_split = True
    parts = groupby(words, key=lambda word: bool(word) and set(word) <= _OPERATORS)
    return [
        list(dropwhile(re.compile(r"[A-Z_]+=").match, part))
        for is_operator, part in parts
        if not is_operator
    ]


PAGES = {
    path: Page(path, path.read_text(encoding="utf-8"))
    for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
}
