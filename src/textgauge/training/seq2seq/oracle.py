"""The next token that leaves an output closest to its reference, in edit distance."""

import torch
from torch import Tensor

from textgauge.models.seq2seq.vocabulary import END


class Oracle:
    """Follows a batch of outputs token by token. Each reference (batch, time) ends in `END`.

    The least distance that an output can still reach is its least distance to a prefix of the
    reference, and the token after any such prefix keeps it. The longest prefix is taken, so a
    wrong word counts as a substitution and the output moves on.
    """

    def __init__(self, references: Tensor) -> None:
        self.references = references
        self.steps = torch.arange(references.shape[1], device=references.device)
        self.beyond = self.steps > (references == END).int().argmax(1, keepdim=True)
        #: From each output so far to each prefix of its reference.
        self.distances = self.steps.expand_as(references)

    def advice(self) -> Tensor:
        width = len(self.steps)
        ranks = (self.distances * width - self.steps).masked_fill(self.beyond, 2**62)
        return self.references.gather(1, ranks.argmin(1, keepdim=True))[:, 0]

    def follow(self, tokens: Tensor) -> None:
        replaced = self.distances[:, :-1] + (self.references[:, :-1] != tokens[:, None])
        distances = self.distances + 1
        distances[:, 1:] = torch.minimum(distances[:, 1:], replaced)
        # Skipping tokens of the reference costs 1 each.
        self.distances = (distances - self.steps).cummin(1).values + self.steps
