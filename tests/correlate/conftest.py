import pytest

import textgauge as tg
from tests.support.rated_outputs import OUTPUTS, REFERENCES


@pytest.fixture(scope="module")
def run():
    return tg.evaluate(OUTPUTS, REFERENCES, ["bleu", "ter"])


@pytest.fixture
def correlate(cli, write):
    def command(records, *flags):
        path = write("rated.jsonl", records)
        return cli("correlate", path, *flags, "-f", "json")

    return command
