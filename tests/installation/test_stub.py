"""The extension's stub has the extension's names, and each function's number of arguments.

mypy's stubtest cannot hold this: it does not take nanobind's functions for functions.
"""

import ast
import re
from pathlib import Path

import textgauge
from textgauge import _native

_SPECIAL = ("__init__", "__add__")


def declared(body, prefix=""):
    for node in body:
        if isinstance(node, ast.FunctionDef) and node.decorator_list:  # a property
            yield prefix + node.name, None
        elif isinstance(node, ast.FunctionDef):
            yield prefix + node.name, sum(own.arg != "self" for own in node.args.posonlyargs)
        elif isinstance(node, ast.ClassDef):
            yield from declared(node.body, f"{node.name}.")
        elif isinstance(node, ast.AnnAssign):
            yield prefix + node.target.id, None
        elif isinstance(node, ast.Assign):
            yield prefix + node.targets[0].id, None


def compiled(owner, prefix=""):
    for name, value in vars(owner).items():
        if name.startswith("_") and name not in _SPECIAL:
            continue
        if isinstance(value, type):
            yield from compiled(value, f"{name}.")
        elif not hasattr(value, "__nb_signature__"):
            yield prefix + name, None
        elif (count := len(re.findall(r"\barg\d*:", value.__doc__))) or name != "__init__":
            yield prefix + name, count


def test_the_stub_matches_the_module():
    stub = Path(textgauge.__file__).with_name("_native.pyi").read_text(encoding="utf-8")
    assert dict(declared(ast.parse(stub).body)) == dict(compiled(_native))
