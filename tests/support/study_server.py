"""`textgauge study serve` in a process of its own, on a free port of the loopback."""

import json
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass
class Served:
    process: subprocess.Popen
    #: What the command printed.
    links: dict

    @property
    def raters(self):
        return list(self.links["raters"].values())


@contextmanager
def served(study, port=0):
    command = [sys.executable, "-m", "textgauge", "study", "serve", str(study), "--format", "json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--port", str(port)], **pipes) as process:
        try:
            printed = ""
            while not printed.endswith("\n}\n"):
                line = process.stdout.readline()
                assert line, process.stderr.read()
                printed += line
            yield Served(process, json.loads(printed))
        finally:
            process.terminate()
