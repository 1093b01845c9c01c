"""Kim (2014), Convolutional Neural Networks for Sentence Classification.

Filters slide over the vectors of a few words at a time. Pooling keeps each filter's strongest
response, wherever in the text it was, and one linear layer turns those into scores of the classes.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from textgauge.models.classifiers.pooling import average_pool, k_max_pool, max_pool


class Filters(nn.Module):
    """A convolution over words, with filters of one width.

    A filter has a row for each word of its window, and its response is the sum of the dot products
    of row and word. Words repeat, so each distinct one meets each row once and the products are
    then looked up. That gives what `nn.Conv1d` gives, in a fraction of the time.
    """

    def __init__(self, dimensions: int, maps: int, window: int, stride: int, dilation: int) -> None:
        super().__init__()
        self.stride, self.dilation = stride, dilation
        #: How many words it stretches over.
        self.reach = dilation * (window - 1) + 1
        self.weight = nn.Parameter(torch.empty(window, maps, dimensions).uniform_(-0.01, 0.01))
        self.bias = nn.Parameter(torch.zeros(maps))

    def forward(self, vectors: Tensor, texts: Tensor) -> Tensor:
        """`texts` is batch x words, each a row of `vectors`. Gives batch x maps x positions."""
        window, maps, _ = self.weight.shape
        products = nn.functional.linear(vectors, self.weight.flatten(0, 1)).view(-1, maps)
        windows = texts.unfold(1, self.reach, self.stride)[:, :, :: self.dilation]
        wanted = windows * window + torch.arange(window, device=texts.device)
        sums = nn.functional.embedding_bag(wanted.flatten(0, 1), products, mode="sum")
        return (sums + self.bias).view(len(texts), -1, maps).transpose(1, 2)


class KimCnn(nn.Module):
    """Word 0 is a vector of zeros, for padding and for unknown words."""

    def __init__(
        self,
        vectors: Tensor,
        classes: int,
        *,
        variant: str = "non-static",
        windows: Sequence[int] = (3, 4, 5),
        maps: int = 100,
        pooling: str = "max",
        k: int = 1,
        stride: int = 1,
        dilation: int = 1,
        dropout: float = 0.5,
    ) -> None:
        super().__init__()
        self.pooling, self.k = pooling, k if pooling == "kmax" else 1
        self.words = nn.Embedding.from_pretrained(
            vectors.clone(), freeze=variant == "static", padding_idx=0
        )
        self.frozen = nn.Embedding.from_pretrained(vectors) if variant == "multichannel" else None
        self.filters = nn.ModuleList(
            Filters(vectors.shape[1], maps, window, stride, dilation) for window in windows
        )
        #: Zero vectors on each side, so that the first and last words meet every row of a filter.
        self.margin = dilation * (max(windows) - 1)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(len(windows) * maps * self.k, classes)
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        """batch x longest, filled up with zeros, to batch x classes."""
        return self.decide(self.convolve(words), lengths)

    def convolve(self, words: Tensor) -> list[Tensor]:
        """For each size of filter, batch x maps x positions."""
        padded = nn.functional.pad(words, (self.margin, self.margin))
        distinct, texts = padded.unique(return_inverse=True)
        vectors = self.words(distinct)
        if self.frozen is not None:
            # Filtering both channels and adding the results is the same as filtering their sum.
            vectors = vectors + self.frozen(distinct)
        return [layer(vectors, texts) for layer in self.filters]

    def decide(self, convolved: Sequence[Tensor], lengths: Tensor) -> Tensor:
        features = []
        for maps, layer in zip(convolved, self.filters, strict=True):
            # The positions that each text would have if it were alone in the batch.
            counts = (lengths + 2 * self.margin - layer.reach) // layer.stride + 1
            features.append(self.pool(maps.relu(), counts).flatten(1))
        return self.output(self.dropout(torch.cat(features, dim=1)))

    def pool(self, maps: Tensor, counts: Tensor) -> Tensor:
        if self.pooling == "kmax":
            return k_max_pool(maps, self.k, counts)
        return (max_pool if self.pooling == "max" else average_pool)(maps, counts)

    def limit_norms(self, limit: float) -> None:
        """Scales each class's weights down to this length, if they are longer."""
        self.output.weight.data.renorm_(2, 0, limit)
