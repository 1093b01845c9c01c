"""The commands, all that a spec may name, and the routes, as lines for public.txt."""

import contextlib
import dataclasses
import io
import json
import re
import tomllib
import typing
from pathlib import Path
from pkgutil import resolve_name
from unittest import mock

import click

from tests.support.example import FOLDER
from textgauge import Metric, cli
from textgauge.generation import decoders
from textgauge.metrics import registry
from textgauge.metrics.options import options_of, spell
from textgauge.metrics.protocols import PROTOCOLS
from textgauge.study.design.file import load_study
from textgauge.training import api as training
from textgauge.web import app as web

ROOT = Path(__file__).parents[2]
STUDY = ROOT / "tests/study/store/format-1.toml"


def lines():
    for part in (_commands, _metrics, _decoders, _kinds, _installation, _routes, _json_keys):
        yield from part()


def _commands(command=cli.app, name="textgauge"):
    arguments = [one for one in command.params if isinstance(one, click.Argument)]
    flags = [_flag(one.opts + one.secondary_opts, one) for one in command.params]
    flags = [flag for flag in flags if flag.startswith("-")]
    yield f"command {name}", [_flag([f"#{n}"], one) for n, one in enumerate(arguments, 1)] + flags
    if isinstance(command, click.Group):
        context = click.Context(command)
        for word in command.list_commands(context):
            yield from _commands(command.get_command(context, word), f"{name} {word}")


def _flag(spellings, one):
    words = [*spellings, "switch" if getattr(one, "is_flag", False) else "VALUE"]
    words += ["required"] * one.required + ["repeated"] * (one.multiple or one.nargs < 0)
    # A setting's default stands in its help. Click's versions differ on "no default" and on off.
    if told := re.search(r"\[default: (.*)\]$", getattr(one, "help", None) or ""):
        words.append(f"={told[1]}")
    elif isinstance(one.default, str | int | float) and one.default is not False:
        words.append(f"={spell(one.default)}")
    if isinstance(one.type, click.Choice):
        words.append(f"[{'|'.join(one.type.choices)}]")
    return " ".join(words)


def _option(option, default, name=None):
    words = [name or option.name, *option.aliases]
    words += [f"={spell(default)}"] * (default is not None)
    return " ".join(words + [f"[{'|'.join(option.choices)}]"] * bool(option.choices))


def _metrics():
    common = options_of(Metric).values()
    yield "every metric", [_option(option, option.default) for option in common]
    for name in registry._BUILT_IN:
        _, cls = registry.metric_class(name)
        own = [option for option in options_of(cls).values() if option not in common]
        implied = cls.defaults(name, None)
        yield f"metric {name}", [_option(o, implied.get(o.attribute, o.default)) for o in own]
    for name, protocol in PROTOCOLS.items():
        yield f"protocol {name}", protocol.specs


def _decoders():
    for name, cls in decoders._DECODERS.items():
        yield f"decoder {name}", [_option(o, o.default) for o in options_of(cls).values()]


def _kinds():
    for kind, function in training._KINDS.items():
        hints = typing.get_type_hints(resolve_name(f"textgauge.training.{function}"))
        names = [*hints, *(field.name for field in dataclasses.fields(hints["files"]))]
        plumbing = ("files", "settings", "destination", "return", "inputs", "data")
        settings = [_option(o, o.default, o.attribute) for o in hints["settings"].declared()]
        yield f"train {kind}", [name for name in names if name not in plumbing] + settings


def _installation():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    yield "extras", sorted(project["optional-dependencies"].keys() - {"bench", "fuzz"})
    yield "entry points", [registry.ENTRY_POINT_GROUP]
    source = "".join(path.read_text(encoding="utf-8") for path in FOLDER.parent.rglob("*.py"))
    yield "environment", sorted(set(re.findall(r'"(TEXTGAUGE_\w+)"', source)))


def _routes():
    with mock.patch.object(web, "guarded", lambda app: app):
        routes = web.application(mock.Mock(study=load_study(STUDY))).routes
    methods = {}
    for route in routes:
        methods.setdefault(route.path, []).extend(sorted(getattr(route, "methods", ["GET"])))
    return [(f"route {path}", own) for path, own in sorted(methods.items())]


def _json_keys():
    rated = Path(__file__).with_name("rated.jsonl")
    commands = {
        "score": [rated, "-m", "bleu", "--segments"],
        "compare": [rated, "-m", "bleu", "--samples", "10"],
        "correlate": [rated, "-m", "bleu", "--rating", "fluency", "--samples", "100"],
        "study results": [rated, "--rating", "fluency"],
        "generate": [ROOT / "tests/models/format-1/seq2seq", rated, "--max-new-tokens", "2"],
    }
    for name, arguments in commands.items():
        printed = io.StringIO()
        with contextlib.redirect_stdout(printed), contextlib.suppress(SystemExit):
            cli.main([*name.split(), *map(str, arguments), "--format", "json"])
        for path, keys in _objects(json.loads(printed.getvalue()), "", {}).items():
            yield f"json of {name} {path or '.'}", list(keys)


def _objects(value, path, found):
    """The keys of the objects at each path, as jq writes it."""
    if isinstance(value, list):
        for item in value:
            _objects(item, f"{path}[]", found)
    elif isinstance(value, dict) and value:
        found.setdefault(path, {}).update(value)
        for key, item in value.items():
            _objects(item, f"{path}.{key}", found)
    return found
