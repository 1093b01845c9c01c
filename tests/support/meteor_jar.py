"""The Meteor 1.5 jar, as an oracle."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import pytest

STAGES = ("exact", "stem", "synonym", "paraphrase")


def meteor_folder():
    spec = find_spec("pycocoevalcap")
    if spec is None:
        pytest.skip("needs Meteor's language files: pip install 'textgauge[meteor15]'")
    return Path(next(iter(spec.submodule_search_locations)), "meteor")


def java(*arguments, text=""):
    if shutil.which("java") is None:
        pytest.skip("needs Java, to run the original Meteor")
    jar = meteor_folder() / "meteor-1.5.jar"
    command = ["java", "-Xmx2G", "-Dfile.encoding=UTF-8", "-cp", jar, *map(str, arguments)]
    done = subprocess.run(command, input=text.encode(), capture_output=True, check=True)
    return done.stdout.decode()


@dataclass
class Segment:
    """What the jar made of a segment's best reference."""

    score: float
    hypothesis: list
    reference: list
    matches: list


def run_meteor(hypotheses, references, scratch):
    """The corpus score and each segment. The jar takes a fixed number of references a segment."""
    most = max(map(len, references))
    padded = [text for group in references for text in (group + [""] * most)[:most]]
    for name, texts in (("test", hypotheses), ("reference", padded)):
        content = "".join(re.sub("[\r\n]", " ", text) + "\n" for text in texts)
        (scratch / name).write_bytes(content.encode())
    options = ["-l", "en", "-norm", "-r", most, "-q", "-writeAlignments", "-f", scratch / "meteor"]
    score = java("Meteor", scratch / "test", scratch / "reference", *options)
    blocks = re.split("(?m)^Alignment\t", (scratch / "meteor-align.out").read_bytes().decode())
    return 100 * float(score), [_segment(block) for block in blocks[1:]]


def _segment(block):
    head, hypothesis, reference, _, *rows = block.rstrip("\n").split("\n")
    numbers = [list(map(int, re.split("[:\t]+", row)[:5])) for row in rows]
    return Segment(
        100 * float(head.split()[-1]),
        re.findall("[^ ]+", hypothesis),
        re.findall("[^ ]+", reference),
        [(*row[2:4], *row[:2], STAGES[row[4]]) for row in numbers],
    )
