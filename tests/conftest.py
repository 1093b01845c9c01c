import json
import signal
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from tests.support.browser import chromium, chromium_path
from tests.support.shared import SHARED
from textgauge.cli import main

_COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("seeded", derandomize=True, max_examples=100, **_COMMON)
settings.register_profile("thorough", max_examples=3000, **_COMMON)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _no_finished_chunks():
    """A chunk that an earlier test or an earlier state of the code finished would hide a fault."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEXTGAUGE_RESUME_MB", "0")
        yield


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """The folder of a cache that only this test uses. It does not exist yet."""
    monkeypatch.setenv("TEXTGAUGE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def resuming(own_cache, monkeypatch):
    """Finished chunks are kept, in a cache of this test's own, whose folder it gives."""
    monkeypatch.delenv("TEXTGAUGE_RESUME_MB")
    return own_cache


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora, which is not part of the repository."""
    if not (SHARED / "data").is_dir():
        pytest.skip(f"needs the corpora in {SHARED / 'data'}; TEXTGAUGE_SHARED moves it")
    return SHARED / "data"


@pytest.fixture(scope="module")
def browser():
    pytest.importorskip("playwright", reason="needs Playwright, from textgauge[dev]")
    if chromium_path() is None:
        pytest.skip("needs Chromium on the PATH")
    with chromium() as started:
        yield started


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def refusal(self):
        """The message of a command that refused its input, as it must: once, and with no result."""
        assert (self.status, self.out) == (2, "")
        errors = [line for line in self.err.splitlines() if not line.startswith("warning: ")]
        assert len(errors) == 1
        assert errors[0].startswith("error: ")
        return errors[0]


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Finished(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    """Writes bytes, a string or a list of lines to a scratch file, and gives its path.

    A dict among the lines is written as JSON.
    """

    def write_file(name, content):
        if isinstance(content, list):
            lines = (json.dumps(line) if isinstance(line, dict) else line for line in content)
            content = "".join(line + "\n" for line in lines)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file
