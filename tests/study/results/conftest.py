import pytest

from tests.support.every_protocol import every_protocol
from textgauge.study.files.archive import archive_text


@pytest.fixture
def results(cli, write):
    """The JSON of `study results` on a file with these lines or records."""

    def run(name, content, *flags):
        return cli("study", "results", write(name, content), *flags, "--format", "json").json

    return run


@pytest.fixture
def archive(write):
    """Saves ratings as a ratings file; by default those with every protocol."""
    return lambda ratings=None, name="study.json": write(
        name, archive_text(ratings or every_protocol())
    )
