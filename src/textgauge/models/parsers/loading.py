"""Opens the folder of a trained parser."""

import importlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Final

from textgauge.io.files import AnyPath
from textgauge.io.treebanks import Formalism
from textgauge.models.folder import ModelFolder, open_model
from textgauge.models.parsers.tokens import Tokenizer
from textgauge.models.parsers.trained import TrainedParser
from textgauge.models.runtime import neural
from textgauge.models.seen import SEEN

#: Each kind's network, as "module:Class" under textgauge.models, and its formalism.
NETWORKS: Final[dict[str, tuple[str, Formalism]]] = {
    "biaffine": ("parsers.biaffine:Biaffine", "dependency"),
    "shift-reduce": ("parsers.shift_reduce:ShiftReduce", "dependency"),
    "span-parser": ("parsers.span_parser:SpanParser", "constituency"),
}
#: Other kinds that give bracketed trees. Each function takes the folder, and gives a function
#: from the words of sentences to their trees.
_OTHERS: Final[dict[str, str]] = {}
#: The file in which a reranker keeps its own weights, beside those of its parser.
RERANKER: Final = "reranker.safetensors"


def open_parser(path: AnyPath) -> ModelFolder:
    return open_model(path, *NETWORKS, "reranker", *_OTHERS)


def load_parser(path: AnyPath) -> TrainedParser:
    folder = open_parser(path)
    return _loaded(_Key(folder.name, folder.revision, folder))


def build_network(kind: str, config: Mapping[str, Any]) -> Any:
    return _named(NETWORKS[kind][0])(config)


def as_parser(name: str, kind: str, config: Mapping[str, Any], network: Any) -> TrainedParser:
    tokenizer = Tokenizer(config["tokens"])
    return TrainedParser(name, NETWORKS[kind][1], tokenizer, network.decode, kind != "shift-reduce")


def read_network(folder: ModelFolder, kind: str, config: Mapping[str, Any]) -> Any:
    torch = neural("torch")
    try:
        with torch.random.fork_rng(devices=[]):
            network = build_network(kind, config)
        network.load_state_dict({name: torch.tensor(own) for name, own in folder.arrays().items()})
    except (KeyError, TypeError, RuntimeError) as error:
        raise folder.damaged("its weights do not fit its config") from error
    return network.eval()


@dataclass(frozen=True)
class _Key:
    name: str
    revision: str
    folder: ModelFolder = field(compare=False)


@lru_cache(maxsize=2)
def _loaded(key: _Key) -> TrainedParser:
    folder, config = key.folder, key.folder.config
    if folder.kind in _OTHERS:
        parse = _named(_OTHERS[folder.kind])(folder)

        def decode(sentences: Sequence[Sequence[str]], _k: int | None) -> list[Any]:
            return [[(float("nan"), tree)] for tree in parse(sentences)]

        return TrainedParser(key.name, "constituency", Tokenizer({}), decode, False, key.revision)
    reranks = folder.kind == "reranker"
    kind, own = (config["kind"], config["parser"]) if reranks else (folder.kind, config)
    parser = as_parser(key.name, kind, own, read_network(folder, kind, own))
    if reranks:
        weights = folder.arrays(RERANKER)["weights"]
        reranker = _named("parsers.reranker:Reranker")(parser.decode, weights, config["k_best"])
        parser = replace(parser, decode=reranker.decode)
    seen = frozenset(folder.arrays(SEEN)["rows"].tolist())
    return replace(parser, revision=key.revision, seen=seen)


def _named(path: str) -> Any:
    neural("torch")
    module, _, name = path.partition(":")
    return getattr(importlib.import_module(f"textgauge.models.{module}"), name)
