"""Fuzzes the readers with atheris: python -m fuzz [TARGET...] [--seconds N]

Inputs that reach new code, and one for each fault, are kept under build/fuzz for the next run.
"""

import argparse
import io
import logging
import os
import random
import re
import sys
import tempfile
import time
import traceback
import warnings
from contextlib import redirect_stderr
from pathlib import Path

import atheris

KEPT = Path(__file__).parents[1].resolve() / "build/fuzz"
LONGEST_INPUT = 50_000
MOST_SECONDS = 2
MOST_MEGABYTES = 1000

_OWN = re.compile("/(textgauge|fuzz)/(?!.*site-packages)")
_VALUE = re.compile(rb'"[^"\n]*"|\[[^][]*\]|\{[^{}]*\}|[\w.+-]+')
#: Changes of single bytes seldom turn a value into one of another type, or into an extreme one.
_ODD_VALUES = (
    *b'null true [] {} "" [[]] [null] {"a":{}} 0 -1 0.5 1e308 1e999 -1e999 NaN inf nan'.split(),
    *(b"", b'" "', b'"\\ud800"', b'"\\u0000"', b"4294967296", b"9" * 30, b"9" * 400, b"9" * 5000),
    *(text.encode() for text in ("²", "٣", "İ", "\u2028", "\ufeff")),
)


def mutate(content: bytes, longest: int, seed: int) -> bytes:
    chance = random.Random(seed)
    values = list(_VALUE.finditer(content))
    if not values or chance.random() < 0.4:
        return atheris.Mutate(content, longest)
    start, end = chance.choice(values).span()
    if chance.random() < 0.01:  # for deep nesting, and for time that grows with a square
        start = end = chance.randrange(len(content))
        new = content[start : start + chance.randint(1, 4)] * 10_000
    else:
        new = chance.choice(_ODD_VALUES) if chance.random() < 0.7 else chance.choice(values)[0]
    return (content[:start] + new + content[end:])[:longest]


def fault_of(target, content: bytes) -> tuple[str, str] | None:
    """A name that inputs with the same fault share, and its description."""
    from textgauge import InputError

    started = time.process_time()
    try:
        with tempfile.TemporaryDirectory() as folder:
            target.run(content, Path(folder))
    except InputError:
        pass
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = [frame for frame in frames if _OWN.search(frame.filename)][-1]
        name = f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
        return name, "".join(traceback.format_exception(error, limit=-4))[-1500:]
    seconds = time.process_time() - started
    return ("slow", f"It took {seconds:.1f} seconds.") if seconds > MOST_SECONDS else None


def search(name: str, target, seconds: float) -> None:
    """In a process of its own, which it ends. It goes on after a fault, to find the others."""
    corpus, faults, runs = KEPT / name, set(), 0
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds):
        (corpus / f"seed-{number}").write_bytes(seed)

    def attempt(content: bytes) -> None:
        nonlocal runs
        runs += 1
        if (fault := fault_of(target, content)) and fault[0] not in faults:
            faults.add(fault[0])
            (path := KEPT / f"{name}-{fault[0]}").write_bytes(content)
            print(f"{path}\n{fault[1]}", flush=True)
        if time.process_time() > seconds:
            print(f"{name}: {runs} inputs, {len(faults)} faults", flush=True)
            os._exit(bool(faults))

    flags = {
        "max_len": LONGEST_INPUT,
        "timeout": 30 * MOST_SECONDS,  # by the clock, for a reader that never returns
        "rss_limit_mb": MOST_MEGABYTES,
        "artifact_prefix": f"{KEPT / name}-",
    }
    with (KEPT / f"{name}.log").open("w") as log:
        os.dup2(log.fileno(), sys.stderr.fileno())
    arguments = [name, str(corpus), *(f"-{flag}={value}" for flag, value in flags.items())]
    atheris.Setup(arguments, attempt, custom_mutator=mutate)
    atheris.Fuzz()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition(":")[0])
    parser.add_argument("targets", nargs="*", help="by default, all in fuzz/targets.py")
    parser.add_argument("--seconds", type=float, default=10, help="of processor time for each")
    options = parser.parse_args()
    # A spec may name a model. Without these it is refused, and nothing is downloaded or run.
    sys.modules.update(dict.fromkeys(["huggingface_hub", "spacy", "torch", "transformers"]))
    sys.stdin = Path(os.devnull).open()  # noqa: SIM115 (a spec may also name standard input)
    logging.disable()
    warnings.simplefilter("error", RuntimeWarning)
    # atheris names every module that it instruments.
    with atheris.instrument_imports(include=["textgauge"]), redirect_stderr(io.StringIO()):
        from fuzz.targets import TARGETS

        chosen = {name: TARGETS[name] for name in options.targets or TARGETS if name in TARGETS}
        for target in chosen.values():  # readers are imported when they are first needed
            for seed in target.seeds:
                fault_of(target, seed)
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target {min(unknown)}, only {', '.join(TARGETS)}")
    failed = []
    for name, target in chosen.items():
        if not (child := os.fork()):
            search(name, target, options.seconds)
        failed += [name] * bool(os.waitpid(child, 0)[1])
    if failed:
        sys.exit(f"Faults in {', '.join(failed)}. Their inputs and logs are in {KEPT}.")


if __name__ == "__main__":
    main()
