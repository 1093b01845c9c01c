"""The tree networks against plain versions of them, and the trees that they run on."""

import random

import numpy as np
import pytest

from tests.support.recursive import node_by_node
from tests.support.trees import conllu, text_of
from textgauge.errors import InputError
from textgauge.io.brackets import parse_trees
from textgauge.models.recursive import shapes
from textgauge.models.recursive.texts import brackets_in, shapes_of
from textgauge.models.syntax.trees import ROOT, Parse, Word

torch = pytest.importorskip("torch")

from textgauge.models.recursive import greedy, relatedness  # noqa: E402
from textgauge.models.recursive.forest import Encoded  # noqa: E402
from textgauge.models.recursive.model import CELLS, TreeNetwork  # noqa: E402
from textgauge.training.row_optimizers import RowAdagrad  # noqa: E402


def network_of(cell, dimensions=5):
    torch.manual_seed(0)
    config = {"cell": cell, "size": 4, "brackets": True}
    return TreeNetwork(torch.randn(9, dimensions), config).double()


def parse_of(heads, relations=None):
    pairs = enumerate(zip(heads, relations or ["dep"] * len(heads), strict=True))
    return Parse(tuple(Word("w", "w", "X", h, r, 2 * i, 2 * i + 1) for i, (h, r) in pairs))


def random_parse(rng, count):
    """Its arcs may cross, and it may have several sentences."""
    order, heads = rng.sample(range(count), count), [ROOT] * count
    for i, word in enumerate(order):
        heads[word] = rng.choice([ROOT, *order[:i] * 3])
    return parse_of(heads, rng.choices(["det", "case", "punct", "obj", "nsubj"], k=count))


def random_tree(rng, count, cell="binary"):
    shape = shapes.merged(shapes.spaced("w" * count), rng.sample(range(1, count), count - 1))
    if cell in ("childsum", "reval"):
        shape = shapes.from_dependencies(random_parse(rng, count))
    return Encoded(shape, rng.choices(range(1, 9), k=count))


def written(shape):
    parts = []
    for node in shape.nodes:
        inner = " ".join(parts[child] for child in node.children)
        parts.append(f"({inner})" if node.children else shape.tokens[node.word].form)
    return parts[-1]


@pytest.mark.parametrize("cell", CELLS)
def test_levels_give_the_states_and_gradients_of_node_by_node(cell):
    rng, network = random.Random(1), network_of(cell)
    trees = [random_tree(rng, count, cell) for count in (7, 1, 12, 2, 1, 9)]
    states, roots = network(trees)
    plain = [node_by_node(network.cell, network.words.weight[t.numbers], t.shape) for t in trees]
    torch.testing.assert_close(states, torch.cat(plain))
    torch.testing.assert_close(states[roots], torch.stack([own[-1] for own in plain]))
    weights, mix = [network.words.weight, *network.cell.parameters()], torch.randn_like(states)
    found, wanted = (
        torch.autograd.grad((own * mix).sum(), weights) for own in (states, torch.cat(plain))
    )
    torch.testing.assert_close(found, wanted)


@pytest.mark.parametrize("cell", CELLS)
@pytest.mark.parametrize("nodes", [1, 5, 1000])
def test_roots_are_the_same_from_a_few_nodes_at_a_time(cell, nodes, monkeypatch):
    monkeypatch.setattr("textgauge.models.recursive.model._NODES_AT_ONCE", nodes)
    rng, network = random.Random(1), network_of(cell)
    trees = [random_tree(rng, count, cell) for count in (7, 1, 22, 2, 1, 9)]
    plain = [node_by_node(network.cell, network.words.weight[t.numbers], t.shape) for t in trees]
    torch.testing.assert_close(network.roots(trees), torch.stack([own[-1] for own in plain]))


def plain_search(network, tree, gold, margin):
    """Scores every pair of neighbours afresh at each merge. Gives the phrases and their score."""
    leaves = network.cell.leaf(network.words.weight[tree.numbers])
    row, found, total = [((i, i + 1), leaf) for i, leaf in enumerate(leaves)], set(), 0
    while len(row) > 1:
        offers = []
        for i, ((left, a), (right, b)) in enumerate(zip(row, row[1:], strict=False)):  # noqa: RUF007
            span, state = (left[0], right[1]), network.cell.compose(torch.cat([a, b]))
            score = network.merge_score(state).item() + margin * (span not in gold)
            offers.append((score, -i, span, state))
        score, i, span, state = max(offers)
        row[-i : -i + 2] = [(span, state)]
        found.add(span)
        total += score
    return found, total


def test_greedy_search_and_its_loss_match_a_plain_version():
    rng, network, losses = random.Random(2), network_of("treernn", 4), []
    trees = [random_tree(rng, rng.randint(1, 9)) for _ in range(40)]
    for tree in trees:
        gold = greedy.phrases(tree.shape)
        found, total = plain_search(network, tree, gold, 0.05)
        assert greedy.phrases(greedy.Search(network).best(tree, gold, 0.05).shape) == found
        states = node_by_node(network.cell, network.words.weight[tree.numbers], tree.shape)
        losses.append(total - network.merge_score(states[len(tree.numbers) :]).sum().item())
    assert min(losses) < -1e-6, "the search must sometimes miss, to test the floor"
    loss = greedy.margin_loss(network, trees, 0.05).item()
    assert loss == pytest.approx(sum(max(0, own) for own in losses))


def test_the_loss_on_choices_is_zero_just_where_search_finds_the_gold_tree():
    rng, network, outcomes = random.Random(5), network_of("treernn", 4), set()
    for tree in (random_tree(rng, rng.randint(1, 5)) for _ in range(40)):
        gold = greedy.phrases(tree.shape)
        right = plain_search(network, tree, gold, 0.05)[0] == gold
        outcomes.add((right, np.sign(greedy.choice_loss(network, [tree], 0.05).item())))
    assert outcomes == {(True, 0), (False, 1)}


def test_the_target_distribution_has_the_rating_as_its_mean():
    grades = torch.linspace(1, 5, 33)
    target = relatedness.target_distribution(grades)
    torch.testing.assert_close(target.sum(dim=1), torch.ones(33))
    torch.testing.assert_close(relatedness.expected_grade(target.log()), grades)


def test_row_adagrad_takes_pytorchs_steps():
    def trained(kind, sparse):
        network, rng = network_of("rntn"), random.Random(3)
        network.words.sparse = sparse
        groups = [{"params": network.cell.parameters()}]
        groups.append({"params": [network.words.weight], "weight_decay": 0})
        optimizer = kind(groups, lr=0.1, weight_decay=0.01)
        for _ in range(4):
            optimizer.zero_grad()
            network([random_tree(rng, 5)])[0].sum().backward()
            optimizer.step()
        return network.state_dict()

    torch.testing.assert_close(trained(RowAdagrad, True), trained(torch.optim.Adagrad, False))


def test_a_parse_is_binarised_as_a_treebank_would_have_it(write):
    sentence = (
        "It/PRON/5/nsubj is/AUX/5/cop a/DET/5/det fine/ADJ/5/amod film/NOUN/0/root "
        "with/ADP/8/case good/ADJ/8/amod jokes/NOUN/5/nmod ./PUNCT/5/punct"
    )
    parser = str(write("a.conllu", conllu(sentence)))
    (shape,) = shapes_of([text_of(sentence)], [None], parser, binary=True)
    assert written(shape) == "(It ((is ((a (fine film)) (with (good jokes)))) .))"


def test_any_parse_gives_trees_over_all_its_words():
    rng = random.Random(4)
    for count in [*range(1, 12)] * 10:
        parse = random_parse(rng, count)
        nodes = shapes.binarised(parse).nodes
        assert (len(nodes), nodes[-1][1:3]) == (2 * count - 1, (0, count))
        for node in nodes[count:]:
            left, right = (nodes[child] for child in node.children)
            assert (left.start, left.end, right.end) == (node.start, right.start, node.end)
        nodes = shapes.from_dependencies(parse).nodes
        assert sorted(node.word for node in nodes) == list(range(count))
        assert sorted(k for node in nodes for k in node.children) == list(range(count - 1))


def test_wide_nodes_branch_right_and_single_children_go():
    (tree,) = parse_trees("(S (NP (N (X -LRB-))) (V b) (NP (D c) (A d) (N e)))", "")
    assert written(shapes.from_brackets(tree)) == "(( (b (c (d e))))"


@pytest.mark.parametrize("cell", ["treernn", "childsum"])
def test_depth_has_no_limit(cell):
    parse, network = parse_of([ROOT, *range(1499)]), network_of(cell)
    shape = (shapes.binarised if cell == "treernn" else shapes.from_dependencies)(parse)
    states, roots = network([Encoded(shape, [1] * 1500)])
    states[roots].sum().backward()
    assert network.words.weight.grad[1].isfinite().all()


def test_prose_in_brackets_is_not_taken_for_a_tree():
    for text in (
        "(see above)",
        "(a (b) c) and so on",
        "(1) First (2) second",
        "(2 stars) Dull",
        "",
    ):
        assert brackets_in(text) is None
    assert brackets_in("(3 good)").words == ("good",)
    assert brackets_in("( (S (N It) (V works)) )").words == ("It", "works")
    with pytest.raises(InputError, match="lacks 1 closing bracket"):
        brackets_in("(3 (2 not) (1 bad)")
