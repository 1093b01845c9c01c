"""The reader of bracketed trees."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textgauge import InputError
from textgauge.io.brackets import parse_trees

LABELS = st.sampled_from(["S", "NP-SBJ", "3", "-NONE-", ","])
NESTED = st.recursive(
    st.tuples(LABELS, st.sampled_from(["a", "é", "*T*-1", "8\xa01\\/2"])),
    lambda inner: st.tuples(LABELS, st.lists(inner, min_size=1, max_size=3)),
    max_leaves=8,
)


def written(node, gap):
    label, inside = node
    parts = [inside] if isinstance(inside, str) else [written(child, gap) for child in inside]
    return f"({gap.join([label, *parts])})"


def nested(tree, node):
    if not node.children:
        (word,) = tree.words[node.start : node.end]
        return node.label, word
    children = [tree.nodes[i] for i in node.children]
    assert (node.start, node.end) == (children[0].start, children[-1].end)
    return node.label, [nested(tree, child) for child in children]


@given(st.lists(NESTED, max_size=3), st.sampled_from([" ", "\n  ", "\r\n\t"]), st.booleans())
def test_what_is_written_is_read(roots, gap, wrapped):
    text = "\n".join(("( {} )" if wrapped else "{}").format(written(own, gap)) for own in roots)
    assert [nested(tree, tree.root) for tree in parse_trees(text, "f")] == roots


def test_a_very_deep_tree():
    (tree,) = parse_trees("(2 (1 a) " * 5000 + "(3 z)" + ")" * 5000, "f")
    assert (len(tree.words), len(tree.nodes), tree.root.end) == (5001, 10_001, 5001)


def test_escapes_are_undone_in_the_text_alone():
    (tree,) = parse_trees(r"(2 (2 -LRB-) (2 and\/or) (2 -RRB-))", "f")
    assert (tree.text(tree.root), tree.words[0]) == ("( and/or )", "-LRB-")


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("(2 (2 a) (2 b)", "lacks 1 closing bracket"),
        ("(2 a))", r"'\)' stands outside"),
        ("word", "'word' stands outside"),
        ("(2 a b)", "goes on with 'b'"),
        ("(2 a (2 b))", "goes on with"),
        ("(2 (2 a) b)", "'b' has no node"),
        ("(2 (2) (2 b))", "lacks a label or a word"),
        ("()", "lacks a label or a word"),
        ("(2 ((2 a) (2 b)))", "has no label"),
    ],
)
@pytest.mark.parametrize("after", ["", "\n(2 c))"])
def test_a_fault_names_its_file_and_line(line, fault, after):
    with pytest.raises(InputError, match=f"^f.txt, line 3: .*{fault}"):
        list(parse_trees(f"(2 a)\n\n{line}{after}", "f.txt"))
