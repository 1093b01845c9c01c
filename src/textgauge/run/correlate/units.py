"""What is resampled whole: documents where there are enough of them, and otherwise items."""

from dataclasses import dataclass
from typing import Final, Self

import numpy as np

from textgauge.run.correlate.layout import Layout
from textgauge.run.correlate.records import Unit
from textgauge.stats.correlation import Indices
from textgauge.stats.grouping import Groups

#: With fewer, an interval is too rough to use, and hardly any test could find a difference.
LEAST_DOCUMENTS: Final = 10


@dataclass(frozen=True, eq=False)
class Items:
    #: systems x segments: each cell's item, numbered from 0.
    of_cell: Indices
    #: Each item's document; None if items are to be resampled in any case.
    documents: Indices | None

    @classmethod
    def of(cls, layout: Layout, items: Indices, unit: Unit) -> Self:
        """An item that lies in several documents ties them into one."""
        if unit == "item" or not any(corpus.documents for corpus in layout.corpora):
            return cls(items, None)
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        count = int(items.max()) + 1
        nodes: dict[str, int] = {}
        links = [
            (item, count + nodes.setdefault(name, len(nodes)))
            for i, _, corpus in layout
            if corpus.documents
            for item, name in zip(items[i, layout.columns[i]], corpus.documents, strict=True)
        ]
        ends, size = np.array(links).T, count + len(nodes)
        graph = coo_array((np.ones(len(links)), (ends[0], ends[1])), shape=(size, size))
        return cls(items, connected_components(graph, directed=False)[1][:count].astype(np.intp))

    def units(self, items: Indices) -> tuple[Groups, Unit]:
        """The unit of each of these items, which may repeat, and what kind of unit that is."""
        if self.documents is not None:
            documents = Groups.of(self.documents[items])
            if len(documents) >= LEAST_DOCUMENTS:
                return documents, "document"
        return Groups.of(items), "item"
