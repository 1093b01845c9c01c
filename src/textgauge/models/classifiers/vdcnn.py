"""Conneau et al. (2017), Very Deep Convolutional Networks for Text Classification.

As in networks for images, small filters are stacked in stages. From one stage to the next the text
halves in length and the maps double in number, so later filters see ever longer stretches of it.
"""

from typing import Final

from torch import Tensor, nn

from textgauge.models.classifiers.pooling import k_max_pool

#: By depth, the convolutions in each of the four stages. One more comes before them all.
STAGES: Final = {9: (2, 2, 2, 2), 17: (4, 4, 4, 4), 29: (10, 10, 4, 4), 49: (16, 16, 10, 6)}


class Block(nn.Module):
    """Twice a convolution of width 3, batch normalisation and ReLU. It may first halve the text."""

    def __init__(self, before: int, maps: int, halving: str | None, shortcut: bool) -> None:
        super().__init__()
        self.halving = halving
        stride = 2 if halving == "stride" else 1
        self.layers = nn.Sequential(
            nn.Conv1d(before, maps, 3, stride, padding=1, bias=False),
            nn.BatchNorm1d(maps),
            nn.ReLU(),
            nn.Conv1d(maps, maps, 3, padding=1, bias=False),
            nn.BatchNorm1d(maps),
        )
        self.shortcut: nn.Module | None = None
        if shortcut and before == maps:
            self.shortcut = nn.Identity()
        elif shortcut:
            projection = nn.Conv1d(before, maps, 1, stride, bias=False)
            self.shortcut = nn.Sequential(projection, nn.BatchNorm1d(maps))

    def forward(self, maps: Tensor) -> Tensor:
        if self.halving == "max":
            maps = nn.functional.max_pool1d(maps, 3, 2, padding=1)
        elif self.halving == "kmax":
            maps = k_max_pool(maps, (maps.shape[2] + 1) // 2)
        found = self.layers(maps)
        return (found if self.shortcut is None else found + self.shortcut(maps)).relu()


class VdCnn(nn.Module):
    """Every text is padded to one fixed length, with character 0, whatever else is in its batch."""

    def __init__(
        self,
        characters: int,
        classes: int,
        *,
        depth: int = 9,
        pooling: str = "max",
        shortcut: bool = False,
        dimensions: int = 16,
        maps: int = 64,
        k: int = 8,
        hidden: int = 2048,
    ) -> None:
        super().__init__()
        self.k = k
        self.characters = nn.Embedding(characters, dimensions, padding_idx=0)
        layers: list[nn.Module] = [nn.Conv1d(dimensions, maps, 3, padding=1)]
        before = maps
        for stage, convolutions in enumerate(STAGES[depth]):
            for block in range(convolutions // 2):
                halving = pooling if stage and not block else None
                layers.append(Block(before, maps * 2**stage, halving, shortcut))
                before = maps * 2**stage
        self.layers = nn.Sequential(*layers)
        self.output = nn.Sequential(
            nn.Linear(k * before, hidden),
            nn.ReLU(),
            nn.Linear(hidden, hidden),
            nn.ReLU(),
            nn.Linear(hidden, classes),
        )
        for layer in self.modules():
            if isinstance(layer, nn.Conv1d):
                nn.init.kaiming_normal_(layer.weight)

    def forward(self, characters: Tensor) -> Tensor:
        """batch x length to batch x classes."""
        maps = self.layers(self.characters(characters).transpose(1, 2))
        return self.output(k_max_pool(maps, self.k).flatten(1))
