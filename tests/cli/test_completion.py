"""Completion, by Click's protocol and in the shells themselves."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def offered(cli, monkeypatch):
    def complete(line):
        monkeypatch.setenv("_TEXTGAUGE_COMPLETE", "bash_complete")
        monkeypatch.setenv("COMP_WORDS", f"textgauge {line}")
        monkeypatch.setenv("COMP_CWORD", str(line.count(" ") + 1))
        done = cli()
        assert (done.status, done.err) == (0, "")
        return [item.removeprefix("plain,") for item in done.out.split()]

    return complete


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("sc", ["score"]),
        ("study res", ["results"]),
        ("score --segm", ["--segments"]),
        ("score a -m chr", ["chrf", "chrf++"]),
        ("score a -m rougel", ["rougeL", "rougeLsum"]),
        ("score a -m bleu,te", ["bleu,ter"]),
        ("fit ci", ["cider"]),
        ("metrics wm", ["wmd", "wmt"]),
        ("compare a --protocol w", ["wmt", "webnlg"]),
        ("study create a --protocol lik", ["likert"]),
        ("score a --format j", ["json"]),
        ("score a --input-format js", ["jsonl", "json"]),
        ("train cnn a --variant ran", ["random"]),
        ("score a b", ["file,b"]),
        ("score a --export bad.name -r ref", ["file,ref"]),
        ("study serve ", ["file,"]),
        ("train cnn a --vectors g", ["file,g"]),
        ("train cnn a -o m", ["dir,m"]),
        ("score a --key ", []),
    ],
)
def test_what_is_offered(offered, line, expected):
    assert offered(line) == expected


SESSIONS = {
    "bash": """eval "$(_TEXTGAUGE_COMPLETE=bash_source textgauge)"
        COMP_WORDS=(textgauge score -m chr) COMP_CWORD=3
        _textgauge_completion textgauge; echo "${COMPREPLY[@]}" """,
    # Outside its line editor zsh has no compadd, so this one prints the array that it is given.
    "zsh": """compdef() { }; compadd() { print ${(P)@[-1]} }
        eval "$(_TEXTGAUGE_COMPLETE=zsh_source textgauge)"
        words=(textgauge score -m chr) CURRENT=4; _textgauge_completion""",
    "fish": """_TEXTGAUGE_COMPLETE=fish_source textgauge | source
        complete --do-complete 'textgauge score -m chr'""",
}


@pytest.mark.parametrize("shell", SESSIONS)
def test_in_the_shell(shell, tmp_path):
    if not (program := shutil.which(shell)):
        pytest.skip(f"needs {shell}")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = os.environ | {"PATH": path, "HOME": str(tmp_path)}
    printed = subprocess.check_output([program, "-c", SESSIONS[shell]], env=variables, text=True)
    assert printed.split() == ["chrf", "chrf++"]
