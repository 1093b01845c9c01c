import pytest

from textgauge.io.inputs import Inputs, read_inputs


@pytest.fixture
def read():
    """The corpora of some output files and reference files."""

    def read_files(outputs, references=(), **options):
        outputs, references = (
            tuple(map(str, paths if isinstance(paths, list | tuple) else [paths]))
            for paths in (outputs, references)
        )
        return read_inputs(Inputs(hypotheses=outputs, references=references, **options))

    return read_files
