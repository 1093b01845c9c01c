"""Opens the folder of a trained parser."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pkgutil import resolve_name
from typing import Any, Final, Self, cast

from textgauge.errors import InputError
from textgauge.io.brackets import Tree
from textgauge.io.files import AnyPath
from textgauge.io.treebanks import Formalism
from textgauge.models import bracketing
from textgauge.models.folder import ModelFolder, open_model
from textgauge.models.parsers.reranker import Reranker
from textgauge.models.parsers.tokens import Tokenizer
from textgauge.models.parsers.trained import TrainedParser
from textgauge.models.runtime import neural
from textgauge.models.seen import trained_on

#: Each kind's network, as "module:Class" in this package, and its formalism.
NETWORKS: Final[dict[str, tuple[str, Formalism]]] = {
    "biaffine": ("biaffine:Biaffine", "dependency"),
    "shift-reduce": ("shift_reduce:ShiftReduce", "dependency"),
    "span-parser": ("span_parser:SpanParser", "constituency"),
}
#: The file in which a reranker keeps its own weights, beside those of its parser.
RERANKER: Final = "reranker.safetensors"


def load_parser(path: AnyPath) -> TrainedParser:
    return _loaded(_Key.of(open_model(path, *_READERS)))


def build_network(kind: str, config: Mapping[str, Any]) -> Any:
    neural("torch")
    return resolve_name(f"{__package__}.{NETWORKS[kind][0]}")(config)


def as_parser(name: str, kind: str, config: Mapping[str, Any], network: Any) -> TrainedParser:
    tokenizer = Tokenizer(config["tokens"])
    return TrainedParser(name, NETWORKS[kind][1], tokenizer, network.decode, kind != "shift-reduce")


def read_network(folder: ModelFolder, kind: str, config: Mapping[str, Any]) -> Any:
    torch = neural("torch")
    with folder.fitting(), torch.random.fork_rng(devices=[]):
        network = build_network(kind, config)
        network.load_state_dict({name: torch.tensor(own) for name, own in folder.arrays().items()})
    return network.eval()


@dataclass(frozen=True)
class SpanBracketer:
    """A constituency parser, as the tree networks take it."""

    parser: TrainedParser

    @classmethod
    def read(cls, folder: ModelFolder) -> Self:
        parser = _loaded(_Key.of(folder))
        if parser.formalism != "constituency":
            raise InputError(
                f"{folder.name} gives dependencies. Use a model of `train span-parser`."
            )
        return cls(parser)

    def trees(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        return cast(list[Tree], self.parser.parse(sentences))


@dataclass(frozen=True)
class _Key:
    name: str
    revision: str
    folder: ModelFolder = field(compare=False)

    @classmethod
    def of(cls, folder: ModelFolder) -> Self:
        return cls(folder.name, folder.revision, folder)


@lru_cache(maxsize=2)
def _loaded(key: _Key) -> TrainedParser:
    folder = key.folder
    parser = _READERS[folder.kind](folder)
    return replace(parser, revision=folder.revision, seen=frozenset(trained_on(folder)))


def _network_parser(folder: ModelFolder) -> TrainedParser:
    network = read_network(folder, folder.kind, folder.config)
    return as_parser(folder.name, folder.kind, folder.config, network)


def _reranked_parser(folder: ModelFolder) -> TrainedParser:
    kind, config = folder.config["kind"], folder.config["parser"]
    base = as_parser(folder.name, kind, config, read_network(folder, kind, config))
    reranker = Reranker.of_arrays(base.decode, folder.arrays(RERANKER), folder.config["k_best"])
    return replace(base, decode=reranker.decode)


def _greedy_parser(folder: ModelFolder) -> TrainedParser:
    parse = bracketing.load_bracketer(folder).trees

    def decode(sentences: Sequence[Sequence[str]], _k: int | None) -> list[Any]:
        return [[(float("nan"), tree)] for tree in parse(sentences)]

    return TrainedParser(folder.name, "constituency", Tokenizer({}), decode, ranks=False)


_READERS: Final = {
    **dict.fromkeys(NETWORKS, _network_parser),
    "reranker": _reranked_parser,
    "treernn": _greedy_parser,
}
