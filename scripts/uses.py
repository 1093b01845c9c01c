"""A real use of each extra. Usage: python scripts/uses.py EXTRA, in an empty folder."""

import json
import math
import subprocess
import sys
import tomllib
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EXAMPLE = ROOT / "src/textgauge/example"
MODELS = ROOT / "tests/models/format-1"
#: These bundle other extras, or tools for development.
_NOT_ALONE = ("all", "bench", "dev", "fuzz")
_COMMAND = (sys.executable, "-m", "textgauge")
_INPUTS = (EXAMPLE / "outputs", "-r", EXAMPLE / "reference1.txt")


def declared_extras() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return [extra for extra in project["optional-dependencies"] if extra not in _NOT_ALONE]


def _textgauge(*arguments: str | Path) -> dict:
    return json.loads(subprocess.check_output([*_COMMAND, *arguments, "--format", "json"]))


def _score(spec: str, *flags: str) -> list[float]:
    systems = _textgauge("score", *_INPUTS, "-m", spec, *flags)["systems"]
    scores = [found["score"] for system in systems for found in system["scores"].values()]
    assert all(map(math.isfinite, scores)), scores
    assert len(set(scores)) > 1, scores
    return scores


def _cluster() -> None:
    assert _score("chrf", "--cluster", "local") == _score("chrf")


def _pandas() -> None:
    import textgauge as tg

    assert len(tg.evaluate({"a": ["Rain."], "b": ["Snow."]}, ["Rain."]).to_pandas()) > 1


def _plots() -> None:
    _textgauge("report", *_INPUTS, "-m", "chrf", "-o", "report.html", "--plots", "plots")
    assert Path("plots/leaderboard-chrf.png").read_bytes().startswith(b"\x89PNG")


def _spm() -> None:
    from sentencepiece import SentencePieceTrainer

    SentencePieceTrainer.train(input=EXAMPLE / "reference1.txt", model_prefix="m", vocab_size=100)
    _score("bleu:tokenize=spm,spm_model=m.model")


def _study() -> None:
    _textgauge("study", "create", *_INPUTS, "-o", "study.toml")
    command = [*_COMMAND, "study", "serve", "--host", "127.0.0.1", "--port", "0", "-f", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            lines = []
            while (line := server.stdout.readline()) not in ("", "}\n"):
                lines.append(line)
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(json.loads("".join(lines) + line)["owner"], timeout=60) as page:
                assert b"<h1" in page.read()
        finally:
            server.terminate()


EXTRA_USES = {
    "cluster": _cluster,
    "ja": lambda: _score("bleu:tokenize=ja-mecab"),
    "ko": lambda: _score("bleu:tokenize=ko-mecab"),
    "meteor15": lambda: _score("meteor15"),
    "neural": lambda: _score("bertscore:model=distilbert-base-uncased"),
    "pandas": _pandas,
    "parse": lambda: _score("spice"),
    "plots": _plots,
    "spm": _spm,
    "study": _study,
    "vectors": lambda: _score("wmd"),
}

if __name__ == "__main__":
    EXTRA_USES[sys.argv[1]]()
