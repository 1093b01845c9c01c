"""The arc-standard transition system, its oracle, and the features of Chen and Manning (2014)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Final

SHIFT, LEFT_ARC, RIGHT_ARC = range(3)
#: Words that the features look at. The last 12 are dependents, whose relations count too.
PLACES: Final = 18
DEPENDENTS: Final = 12


class State:
    """Word 0 is the root, and the word after the last stands for a place that is empty."""

    def __init__(self, length: int) -> None:
        self.nothing = length + 1
        self.stack, self.next = [0], 1
        self.heads, self.labels = [0] * (length + 2), [0] * (length + 2)
        #: Each word's dependents on that side, the outermost last, after two empty places.
        self.left = [[self.nothing] * 2 for _ in self.heads]
        self.right = [[self.nothing] * 2 for _ in self.heads]

    def allowed(self) -> tuple[bool, bool, bool]:
        """SHIFT; an arc between two words; and the root's one arc, which comes last."""
        more = self.next < self.nothing
        return more, len(self.stack) > 2, len(self.stack) == 2 and not more

    def apply(self, move: int, label: int) -> None:
        if move == SHIFT:
            self.stack.append(self.next)
            self.next += 1
            return
        word = self.stack.pop(-2 if move == LEFT_ARC else -1)
        self.heads[word], self.labels[word] = self.stack[-1], label
        (self.left if move == LEFT_ARC else self.right)[self.stack[-1]].append(word)

    def places(self) -> list[int]:
        nothing, left, right = self.nothing, self.left, self.right
        found = [nothing, nothing, *self.stack[-3:]][-3:]
        found += [self.next, min(self.next + 1, nothing), min(self.next + 2, nothing)]
        for word in found[1:3]:
            found += left[word][-2:] + right[word][-2:]
            found += left[left[word][-1]][-1], right[right[word][-1]][-1]
        return found


def oracle(heads: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The moves that build a tree, each with the word that it shifts or attaches.

    There are twice as many as words if the tree is projective, and otherwise fewer.
    """
    above, lacking = [-1, *heads], Counter(heads)
    stack, following = [0], 1
    while True:
        if len(stack) > 2 and above[stack[-2]] == stack[-1] and not lacking[stack[-2]]:
            move, word = LEFT_ARC, stack.pop(-2)
        elif len(stack) > 1 and above[stack[-1]] == stack[-2] and not lacking[stack[-1]]:
            move, word = RIGHT_ARC, stack.pop()
        elif following < len(above):
            move, word = SHIFT, following
            stack.append(word)
            following += 1
        else:
            return
        lacking[above[word]] -= move != SHIFT
        yield move, word


def is_projective(heads: Sequence[int]) -> bool:
    """Whether no arcs cross, the root's included."""
    return sum(1 for _ in oracle(heads)) == 2 * len(heads)
