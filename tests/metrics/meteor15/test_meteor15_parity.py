"""meteor15 against the Meteor 1.5 jar, which is started once for all the texts."""

import random
import re
import zipfile

import pytest

import textgauge as tg
from tests.support.meteor_jar import STAGES, java, meteor_folder, run_meteor
from tests.support.restaurants import e2e_outputs, e2e_references
from tests.support.shared import SHARED, records
from tests.support.texts import FRAGMENTS, edited
from textgauge.metrics.overlap.meteor15.stemmer import stem

# fmt: off
PUNCTUATION = [
    *(piece for piece in FRAGMENTS if not "\ud800" <= piece <= "\udfff"),
    *"      ...''--‘’`–”", "Mr.", "No.", "pp.", "U.S.", "e.g.", "A.", "n't", "1990's", "x-ray",
]
# fmt: on
WORDS = """
    the the a a of of in to is is was are be been , , . and it not n't can cannot will
    boat boats ship ships vessel run runs running ran go goes went gone leave left leaves goose
    geese big bigger large largest huge add added adding organ organization university universal
    even evening children child kids man men people persons near close next by because due result
    as well also a lot many number united states us america low price prices cheap less than under
""".split()  # noqa: SIM905


def generated():
    rng = random.Random(0)
    for _ in range(1500):
        texts = ["".join(rng.choices(PUNCTUATION, k=rng.randint(0, 25))) for _ in range(2)]
        yield texts[0], ["x " + texts[1]]
    for _ in range(500):
        words = rng.choices(WORDS, k=rng.choice([1, 3, 8, 20, 70]))
        texts = [" ".join(edited(words, rng, WORDS, rng.randint(0, 9))) for _ in range(4)]
        yield texts[0], [text or "boat" for text in texts[1 : rng.randint(2, 4)]]


def real():
    data = SHARED / "data"
    if not data.is_dir():
        return
    for name, step in [
        ("thumb-coco/rated.jsonl", 5),
        ("e2e/rated.jsonl.gz", 20),
        ("webnlg2020-en/rated.jsonl.gz", 10),
        ("summeval/rated.jsonl.gz", 50),
    ]:
        for row in records(data / name)[::step]:
            yield row["hypothesis"], row["references"][:4]


@pytest.fixture(scope="module")
def corpus():
    return tuple(map(list, zip(*generated(), *real(), strict=True)))


@pytest.fixture(scope="module")
def original(corpus, tmp_path_factory):
    return run_meteor(*corpus, tmp_path_factory.mktemp("meteor"))


def test_every_segment_and_the_pooled_score_equal_the_jars(corpus, original):
    score, segments = original
    found = tg.score(*corpus, "meteor15")["meteor15"]
    assert found.segments == pytest.approx([segment.score for segment in segments], abs=1e-9)
    assert found.score == pytest.approx(score, abs=1e-9)


def test_tokens_and_alignments_equal_the_jars(corpus, original):
    metric, stages = tg.metric("meteor15"), set()
    for hypothesis, references, segment in zip(*corpus, original[1], strict=True):
        found = [metric.align(hypothesis, reference) for reference in references]
        expected = segment.hypothesis, segment.reference, segment.matches
        assert expected in [(one.hypothesis, one.reference, one.matches) for one in found]
        stages.update(match[-1] for match in segment.matches)
    assert stages == set(STAGES)


def test_stems_equal_the_jars():
    with zipfile.ZipFile(meteor_folder() / "meteor-1.5.jar") as jar:
        text = jar.read("synonym/english.synsets") + jar.read("synonym/english.exceptions")
    words = sorted(set(re.findall("[a-z']+", text.decode())))
    rng = random.Random(0)
    pieces = [*"aeiouyylstdbnwx'é", "ing", "ed", "ly", "eed", "ies", "ion", "ogi", "ative", "gener"]
    words += ["".join(rng.choices(pieces, k=rng.randint(1, 5))) for _ in range(20_000)]
    expected = java("Stemmer", "en", text="\n".join(words)).splitlines()
    assert list(map(stem, words)) == [line.strip() for line in expected]


def test_the_published_score_of_tgen_on_e2e(data):
    meteor_folder()
    texts = e2e_outputs(data, "tgen"), e2e_references(data).values()
    found = tg.score(*texts, "meteor15:tokenize=ptb")
    assert round(found["meteor15"].score, 2) == 44.83
