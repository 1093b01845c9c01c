"""The convolutional networks, against worked examples and PyTorch's own layers."""

import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

torch = pytest.importorskip("torch")

from textgauge.models.classifiers import pooling  # noqa: E402
from textgauge.models.classifiers.convolutional import WordCnn  # noqa: E402
from textgauge.models.classifiers.kim import Filters, KimCnn  # noqa: E402
from textgauge.models.classifiers.symbols import Words  # noqa: E402
from textgauge.models.classifiers.vdcnn import VdCnn  # noqa: E402
from textgauge.training.row_optimizers import RowAdadelta  # noqa: E402
from textgauge.training.task import weights_of  # noqa: E402

# Padding, then "tentative deal reached to keep government open".
VECTORS = [
    [0, 0, 0, 0],
    [0.2, 0.1, -0.3, 0.4],
    [0.5, 0.2, -0.3, -0.1],
    [-0.1, -0.3, -0.2, 0.4],
    [0.3, -0.3, 0.1, 0.1],
    [0.2, -0.3, 0.4, 0.2],
    [0.1, 0.2, -0.1, -0.1],
    [-0.4, -0.4, 0.2, 0.3],
]
FILTERS = [
    [[3, 1, 2, -3], [-1, 2, 1, -3], [1, 1, -1, 1]],
    [[1, 0, 0, 1], [1, 0, -1, -1], [0, 1, 0, 1]],
    [[1, -1, 2, -1], [1, 0, -1, 3], [0, 2, 2, 1]],
]
PADDED = np.array(
    [
        [-0.6, -1.0, -0.5, -3.6, -0.2, 0.3, -0.5],
        [0.2, 1.6, -0.1, 0.3, 0.1, 0.6, -0.9],
        [1.4, -1.0, 0.8, 0.3, 1.2, 0.9, 0.1],
    ]
)
SHAPES = [
    {},
    {"pooling": "average", "stride": 2},
    {"pooling": "kmax", "k": 4, "windows": [1, 2]},
    {"variant": "multichannel", "dilation": 2, "stride": 3},
]


def close(found, expected):
    np.testing.assert_allclose(found.detach(), expected, atol=1e-4)


def worked(padding=(0,), stride=1):
    layer = Filters(4, 3, 3, stride, 1)
    layer.weight.data[:] = torch.tensor(FILTERS).transpose(0, 1)
    return layer(torch.tensor(VECTORS), torch.tensor([[*padding, *range(1, 8), *padding]]))


def untrained(classes=3, **shape):
    torch.manual_seed(0)
    network = KimCnn(torch.tensor(VECTORS), classes, maps=5, **shape).eval()
    for name, weight in network.named_parameters():
        if name.startswith(("filters", "output")):
            weight.data.normal_()
    return network


def test_the_worked_convolutions():
    close(worked(padding=())[0, 0], [-1.0, -0.5, -3.6, -0.2, 0.3])
    close(worked()[0], PADDED)
    close(worked(stride=2)[0], PADDED[:, ::2])


def test_the_worked_pooling():
    maps, counts = torch.cat([worked(), torch.full((1, 3, 2), 9.0)], dim=2), torch.tensor([7])
    close(pooling.max_pool(maps, counts).flatten(), [0.3, 1.6, 1.4])
    close(pooling.average_pool(maps, counts).flatten(), [-0.8714, 0.2571, 0.5286])
    close(pooling.k_max_pool(maps, 2, counts)[0], [[-0.2, 0.3], [1.6, 0.6], [1.4, 1.2]])
    close(pooling.k_max_pool(maps, 10, counts)[0], np.pad(PADDED, ((0, 0), (0, 3))))


@pytest.mark.parametrize("shape", [(1, 1, 1), (3, 1, 2), (4, 3, 1), (2, 2, 3)])
def test_filters_equal_a_plain_convolution(shape):
    layer, vectors = Filters(4, 3, *shape), torch.tensor(VECTORS)
    torch.nn.init.normal_(layer.weight), torch.nn.init.normal_(layer.bias)
    texts = torch.randint(8, (2, 11))
    expected = torch.nn.functional.conv1d(
        vectors[texts].transpose(1, 2),
        layer.weight.permute(1, 2, 0),
        layer.bias,
        shape[1],
        0,
        shape[2],
    )
    close(layer(vectors, texts), expected.detach())


@pytest.mark.parametrize("shape", SHAPES)
def test_padding_changes_nothing(shape):
    network, texts = untrained(**shape), [[3], [1, 0, 2, 2], [7, 6, 5, 4, 3, 2, 1, 1, 1], [0]]
    padded = torch.tensor([text + [0] * (12 - len(text)) for text in texts])
    alone = [network(torch.tensor([text]), torch.tensor([len(text)])) for text in texts]
    close(network(padded, torch.tensor(list(map(len, texts)))), torch.cat(alone).detach())


@pytest.mark.parametrize("shape", SHAPES)
def test_evidence_adds_up_to_the_log_odds(shape):
    network = untrained(2, **shape)
    for layer in network.filters:
        layer.bias.data.clamp_(max=0)  # so that a window of padding alone has no say
    config = {"labels": "ab", "vocabulary": list("tuvwxyz"), "lowercase": True, "length": 9}
    model = WordCnn("", config | {"network": shape | {"maps": 5}}).load(weights_of(network))
    first, second = model.predict(["x  U v z t"], 1).probabilities[0]
    bias = (network.output.bias[1] - network.output.bias[0]).item()
    found = model.evidence("x  U v z t", 1)
    assert sum(one.weight for one in found) + bias == pytest.approx(
        np.log(second / first), abs=1e-4
    )
    assert {one.start for one in found} <= {0, 3, 5, 7, 9}


def test_sparse_adadelta_takes_the_steps_of_the_dense_one():
    dense = untrained()
    sparse = copy.deepcopy(dense)
    sparse.words.sparse = True
    theirs = torch.optim.Adadelta(dense.parameters(), 0.5, rho=0.95, eps=1e-6)
    ours = RowAdadelta(sparse.parameters(), 0.5)
    for _ in range(30):
        words = torch.randint(8, (1, 2))
        for network, optimizer in ((dense, theirs), (sparse, ours)):
            optimizer.zero_grad()
            network(words, torch.tensor([2])).square().mean().backward()
            optimizer.step()
    for one, other in zip(sparse.parameters(), dense.parameters(), strict=True):
        np.testing.assert_allclose(one.detach(), other.detach(), atol=1e-5)
    assert (sparse.words.weight != torch.tensor(VECTORS)).any(dim=1).tolist() == [False] + [
        True
    ] * 7


@pytest.mark.parametrize(
    ("depth", "halving", "shortcut"),
    [(9, "max", False), (17, "kmax", True), (29, "stride", True), (49, "max", True)],
)
def test_vdcnn_has_its_depth_and_halves_three_times(depth, halving, shortcut):
    network = VdCnn(9, 3, depth=depth, pooling=halving, shortcut=shortcut, maps=2, k=2, hidden=4)
    widths = [own.kernel_size for own in network.modules() if isinstance(own, torch.nn.Conv1d)]
    assert widths.count((3,)) == depth
    assert network.layers(torch.zeros(2, 16, 33)).shape == (2, 16, 5)
    network(torch.randint(9, (2, 33))).sum().backward()
    assert all(weight.grad is not None for weight in network.parameters())


def test_raw_text_is_split_like_a_treebank():
    split = Words((), True, 99).split
    assert list(split("“It's a café, isn’t it?”")) == list(
        split("`` It 's a cafe\u0301 , is n't it ? ''")
    )
    assert list(split("好书 नमस्ते")) == ["好", "书", "नमस्ते"]


@given(st.lists(st.sampled_from([*"anNtsS'`\"_-. 1", "n't", "'ll"])).map("".join))
def test_the_quick_rule_for_plain_text_is_the_same_rule(text):
    words = Words((), True, 999)
    assert list(words.split(text)) == list(words.split(text + "\xa0"))
    assert len(words.spans(text)) == len(list(words.split(text)))
