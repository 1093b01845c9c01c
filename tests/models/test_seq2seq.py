import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgauge.models.seq2seq.prototypes import Prototypes
from textgauge.models.seq2seq.shape import Shape
from textgauge.models.seq2seq.tokens import as_input, is_marker, join, linearise, split
from textgauge.models.seq2seq.vocabulary import END, NOTHING, UNKNOWN, Vocabulary

torch = pytest.importorskip("torch")

from textgauge.models.seq2seq.generator import Seq2Seq  # noqa: E402
from textgauge.models.seq2seq.network import Network  # noqa: E402

ENCODERS = ("rnn", "lstm", "gru", "birnn", "bilstm", "bigru", "conv", "transformer")
DECODERS = ("rnn", "lstm", "gru", "transformer")
HEADS = (
    {"attention": False, "copy": False, "coverage": False},
    *({"copy": copy, "coverage": coverage} for copy in (False, True) for coverage in (False, True)),
)
SOURCES = list(
    map(linearise, [(("name", "Zed Zed"), ("area", "the river")), "rain", "the sun is hot"])
)
TARGETS = [split(text) for text in ("Zed is by the river.", "rain", "the hot sun is up")]
VOCABULARY = Vocabulary(
    ["[[end]]", "[[unknown]]", "is", "by", "the", "_.", "[name]", "[]", "river"], 6
)


@given(st.text("ab_@[]-.'£1 \n\u0301我のกั😀"))
def test_tokens_give_the_text_back(text):
    assert join(split(text)) == " ".join(text.split())
    assert not any(map(is_marker, split(text)))


def test_a_meaning_representation_is_read_as_its_table():
    table = (("name", "The Mill"), ("price range", "£20"))
    source = linearise(as_input(" name[The Mill], price range[£20]"))
    assert source == linearise(table)
    assert source.roles == ("[name]",) * 3 + ("[price range]",) * 3 + ("[]",)


def model_of(network):
    return Seq2Seq(
        network=network, vocabulary=VOCABULARY, prototypes=None, default_limit=9, reads=["table"]
    )


def test_a_source_extends_the_vocabulary():
    source, text = VOCABULARY.read(SOURCES[0]), "Zed is by the river."
    assert source.words == [6, UNKNOWN, UNKNOWN, UNKNOWN, 4, 8, 7]
    assert source.copies == [NOTHING, 7, 7, NOTHING, 4, 11, NOTHING]
    assert VOCABULARY.read(SOURCES[0], {"the"}).copies[4] == 10
    with torch.random.fork_rng(devices=[]):
        copying, plain = (model_of(Network(Shape(copy=c), VOCABULARY)) for c in (True, False))
    assert copying.tokens(SOURCES[0], text) == [7, 2, 3, 4, 11, 5]
    assert copying.text(SOURCES[0], [7, 2, 3, 4, 11, 5, END]) == text
    assert plain.tokens(SOURCES[0], text) == [UNKNOWN, 2, 3, 4, UNKNOWN, 5]


def batch(network, rows):
    sources = {i: VOCABULARY.read(SOURCES[i]) for i in rows}
    outputs = [model_of(network).outputs(TARGETS[i], SOURCES[i], sources[i]) for i in rows]
    return network.encode(list(sources.values())), network.padded(outputs)


@pytest.mark.parametrize(("encoder", "decoder"), list(itertools.product(ENCODERS, DECODERS)))
def test_every_combination_decodes_as_it_trains_in_any_batch(encoder, decoder):
    for head in HEADS:
        with torch.random.fork_rng(devices=[]), torch.no_grad():
            torch.manual_seed(0)
            network = Network(Shape(encoder=encoder, decoder=decoder, size=8, **head), VOCABULARY)
            state, outputs = batch(network, [0, 1, 2])
            whole = network.forced(state, outputs)
            chances, forced = whole.everything().exp(), whole.of(outputs)
            torch.testing.assert_close(chances.sum(2), torch.ones(outputs.shape))
            picked = chances.gather(2, outputs.clamp(min=0)[..., None])[..., 0].log()
            torch.testing.assert_close(forced, picked * (outputs != NOTHING))

            alone, own = batch(network, [1])
            torch.testing.assert_close(network.forced(alone, own).of(own)[0], forced[1, :2])

            order, last = torch.arange(3), torch.full((3, 1), END)
            for position in range(4):
                found, state = network(state, last)
                torch.testing.assert_close(found.everything()[:, 0].exp(), chances[order, position])
                rows = torch.tensor([2, 0, 0] if position == 2 else [1, 2, 0])
                state, order = state.select(rows), order[rows]
                last = outputs[order, position, None]


def test_a_prototype_is_that_of_the_nearest_other_input():
    given = ["a[1], b[2], c[3]", "c[3], a[1], b[2]", "a[1], b[2], c[4]", "a[5], b[6], c[3]"]
    sources = [linearise(as_input(text)) for text in given]
    prototypes = Prototypes(sources, [["own"], ["same"], ["1", "and", "4"], ["far"]])
    extended = prototypes.extend(sources[0])
    assert extended.words[len(sources[0].words) + 1 :] == ("1", "and", "4")
    assert extended.roles[-3:] == ("[[prototype]]", "[[prototype]]", "[[stale]]")
    assert Prototypes(sources[:2], [["own"], ["same"]]).extend(sources[0]) == sources[0]


@given(st.lists(st.sets(st.sampled_from("abcdef"), min_size=1), min_size=3, max_size=8))
def test_retrieval_maximises_the_cosine(bags):
    query, *indexed = bags
    sources = [linearise(" ".join(sorted(bag))) for bag in bags]
    nearest = Prototypes(sources[1:], [[]] * len(indexed)).nearest(sources[0])
    features = [set(source.words) for source in sources]

    def weight(word):
        return math.log1p(len(indexed) / sum(word in own for own in features[1:])) ** 2

    cosines = {
        i: sum(map(weight, own & features[0])) / math.sqrt(sum(map(weight, own)))
        for i, own in enumerate(features[1:])
        if indexed[i] != query
    }
    assert cosines.get(nearest, 0) == pytest.approx(max(cosines.values(), default=0))
    assert (nearest in cosines) == bool(cosines)
