"""Draws a tree whose nodes have labels, one node a line."""

from collections.abc import Mapping, Sequence
from typing import Any, Final

_MOST_LINES: Final = 200


def drawn(nodes: Sequence[Mapping[str, Any]]) -> list[str]:
    """The root is the last node.

    >>> word = {"label": "bad", "probability": 0.9, "text": "dull", "children": []}
    >>> drawn([word, {"label": "good", "probability": 0.75, "text": "not", "children": [0]}])
    ['good 0.75  not', '└─ bad 0.90  dull']
    """
    lines: list[str] = []
    waiting = [(nodes[-1], "", "")]
    while waiting and len(lines) < _MOST_LINES:
        node, lead, below = waiting.pop()
        lines.append(f"{lead}{node['label']} {node['probability']:.2f}  {node['text']}")
        for i, child in enumerate(reversed(node["children"])):
            fork, line = ("├─ ", "│  ") if i else ("└─ ", "   ")
            waiting.append((nodes[child], below + fork, below + line))
    if waiting:
        lines.append(f"{len(nodes) - len(lines):,} more nodes are in `explain --format json`.")
    return lines
