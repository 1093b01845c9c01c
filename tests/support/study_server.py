"""The server of a study, on a free port of the loopback."""

import json
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass

from tests.support.simulated_study import install
from textgauge.study.design.file import load_study
from textgauge.study.store.raters import personal_links
from textgauge.web.server import listen, server_for
from textgauge.web.site import Site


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
    """`textgauge study serve`, in a process of its own."""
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


@contextmanager
def served_here(study):
    """The same server in a thread, which saves starting Python. Gives the first rater's link."""
    install(load_study(study), study)
    with listen("127.0.0.1", 0) as listener:
        site = Site(study.with_suffix(".db"), f"http://127.0.0.1:{listener.getsockname()[1]}")
        server = server_for(site)
        thread = threading.Thread(target=server.run, args=([listener],))
        with closing(site.db):
            link = site.link("rate", personal_links(site.db)["rater-1"])
            thread.start()
            try:
                yield link
            finally:
                server.should_exit = True
                thread.join()
