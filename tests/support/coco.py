"""coco-caption's own tokeniser, which needs Java."""

import shutil
import subprocess
from pathlib import Path

import pytest
from pycocoevalcap.tokenizer import ptbtokenizer

needs_java = pytest.mark.skipif(not shutil.which("java"), reason="Stanford's tokeniser needs Java")


def stanford(texts, between="\n"):
    """Each text as pycocoevalcap tokenises it. Its wrapper would write into its own folder."""
    jar = Path(ptbtokenizer.__file__).with_name(ptbtokenizer.STANFORD_CORENLP_3_4_1_JAR)
    program = ["edu.stanford.nlp.process.PTBTokenizer", "-preserveLines", "-lowerCase"]
    lines = "".join(" ".join(text.splitlines()) + between for text in texts)
    output = subprocess.run(
        ["java", "-cp", jar, *program], input=lines.encode(), capture_output=True, check=True
    ).stdout.decode()
    return [
        " ".join(token for token in line.split(" ") if token not in ptbtokenizer.PUNCTUATIONS)
        for line in output.split("\n")[: -1 : between.count("\n")]
    ]
