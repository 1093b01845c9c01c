"""With a base install, each command and metric works, or names the extra that it needs.

Usage: python scripts/check_without_extras.py, in an empty folder.
"""

import io
import json
import os
import re
import shlex
import shutil
import sys
import traceback
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import click
from uses import EXAMPLE, MODELS

from textgauge.cli import app, main
from textgauge.metrics import registry

_RATED = "rated.jsonl --rating quality"
#: By the extra that they must ask for. They run in this order.
USES = {
    None: [
        "demo",
        "metrics",
        "score rated.jsonl -o run.tg --export scores.csv",
        "compare run.tg",
        "explain run.tg",
        "report run.tg",
        f"correlate {_RATED} -m chrf",
        "probe rated.jsonl -m chrf",
        "rerank texts.txt --per-segment 4",
        "fit cider -r rated.jsonl --key id -o counts.json",
        "study plan --effect-size 0.5",
        "study import rated.jsonl -o ratings.json",
        "study export rated.jsonl -o ratings.csv",
        "study results rated.jsonl",
        f"study estimate rated.jsonl --ratings {_RATED} -m chrf",
        f"train blend {_RATED} -m chrf,ter -o blend",
        "cache",
        "cache clear",
    ],
    "cluster": ["score rated.jsonl --cluster local"],
    "ja": ["score rated.jsonl -m bleu:tokenize=ja-mecab"],
    "ko": ["score rated.jsonl -m bleu:tokenize=ko-mecab"],
    "spm": ["score rated.jsonl -m bleu:tokenize=spm,spm_model=texts.txt"],
    "plots": [
        "report run.tg --plots plots",
        "explain run.tg --heatmap map.png",
        "sweep distilgpt2 texts.txt --plot sweep.png",
        "study huse rated.jsonl --human fluent --logprobs texts.txt --plot huse.png",
    ],
    "study": ["study create run.tg", "study serve"],
    "neural": [
        "classify models/cnn texts.txt",
        "parse models/biaffine texts.txt",
        "generate distilgpt2 texts.txt",
        "sweep distilgpt2 texts.txt",
        "train seq2seq texts.txt -r texts.txt -o new",
        *(f"train {kind} {_RATED} -o new" for kind in ("adem", "bleurt", "reval")),
        "train bleurt-pairs texts.txt -o new.jsonl",
        "train bleurt-signals rated.jsonl -o new.jsonl",
        "train bleurt-pretrain rated.jsonl -o new",
        *(f"train {kind} sentiment.txt -o new" for kind in ("cnn", "vdcnn", "rntn", "treelstm")),
        *(f"train {kind} a.mrg -o new" for kind in ("treernn", "span-parser")),
        *(f"train {kind} a.conllu -o new" for kind in ("shift-reduce", "biaffine")),
        "train reranker a.conllu --parser models/biaffine -o new",
    ],
}
#: The extra that a metric must ask for, if it needs any.
_METRIC_EXTRAS = {
    "meteor15": "meteor15",
    **dict.fromkeys(("spice", "spider", "reval"), "parse"),
    **dict.fromkeys(("embedding_average", "vector_extrema", "greedy_matching"), "vectors"),
    **dict.fromkeys(("wmd", "sms", "yisi", "meant"), "vectors"),
    **dict.fromkeys(("bertscore", "moverscore", "faithfulness", "perplexity", "pyramid"), "neural"),
    **dict.fromkeys(("adem", "attribute", "bleurt"), "neural"),
}
#: For the metrics that have no default model.
_OPTIONS = {
    **{name: f":model=models/{name}" for name in ("adem", "blend", "bleurt", "reval")},
    "attribute": ":model=models/cnn,label=plain",
}


def write_files() -> None:
    def lines(name: str) -> list[str]:
        return (EXAMPLE / name).read_text(encoding="utf-8").splitlines()

    records = [
        {"id": i, "system": system, "hypothesis": text, "references": [reference]}
        | {"source": reference, "context": [reference], "table": json.loads(table)}
        | {"signals": {"bleu": [len(text)]}, "ratings": {"quality": [len(text) % 5, len(text) % 4]}}
        for system in ("fluent", "terse")
        for i, (text, reference, table) in enumerate(
            zip(
                *map(lines, (f"outputs/{system}.txt", "reference1.txt", "tables.jsonl")),
                strict=True,
            )
        )
    ]
    files = {
        "rated.jsonl": "\n".join(map(json.dumps, records)),
        "texts.txt": "\n".join(lines("reference1.txt")),
        "sentiment.txt": "".join(f"({i % 5} (2 walk{i}) ({i % 5} ends))\n" for i in range(40)),
        "a.mrg": "".join(f"(S (NN walk{i}) (VB ends))\n" for i in range(40)),
        "a.conllu": "".join(f"1\twalk{i}\t_\tNOUN\t_\t_\t0\troot\t_\t_\n\n" for i in range(40)),
    }
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")
    shutil.copytree(MODELS, "models")


def commands(group: click.Group, path: str = "") -> Iterator[str]:
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{path}{name} ")
        else:
            yield path + name


def fault_of(use: str, extra: str | None) -> str | None:
    """It must succeed, or if there is an `extra`, be refused with the command that installs it."""
    errors, status = io.StringIO(), None
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(errors):
            main(shlex.split(use))
    except SystemExit as stop:
        status = stop.code
    except Exception:
        errors.write(traceback.format_exc())
    named = re.findall(r"-m pip install '?textgauge\[(\w+)", errors.getvalue())
    if (status == 2 and extra in named) if extra else status == 0:
        return None
    return f"{use}: status {status}; it should need {extra or 'no extra'}\n{errors.getvalue()}"


def faults() -> Iterator[str | None]:
    os.environ["TEXTGAUGE_CACHE"] = str(Path("cache").resolve())  # one of the uses clears it
    write_files()
    for command in commands(app):
        yield fault_of(f"{command} --help", None)
        if not any(f"{use} ".startswith(f"{command} ") for own in USES.values() for use in own):
            yield f"`{command}` has no check. Add a use of it to scripts/{Path(__file__).name}."
    for extra, uses in USES.items():
        yield from (fault_of(use, extra) for use in uses)
    for name in registry.names():
        spec = name + _OPTIONS.get(name, "")
        yield fault_of(f"metrics {name}", None)
        yield fault_of(f"score rated.jsonl -m {spec}", _METRIC_EXTRAS.get(name))


if __name__ == "__main__":
    if found := list(filter(None, faults())):
        sys.exit("\n".join(found))
    print(f"{len(list(commands(app)))} commands and {len(registry.names())} metrics are sound")
