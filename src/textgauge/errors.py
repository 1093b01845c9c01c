"""The one exception that textgauge raises on purpose, and the phrases its messages share."""

import importlib
import sys
from collections.abc import Callable, Iterable, Sequence
from types import ModuleType


class InputError(ValueError):
    """Input was refused. The message says where, what was found, and the remedy."""

    __module__ = "textgauge"


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that suggests the known name closest to `name`, or nothing if none is close.

    >>> nearest("blue", ["bleu", "chrf"])
    " Did you mean 'bleu'?"
    """
    from difflib import get_close_matches

    spelled = {candidate.lower(): candidate for candidate in known}
    close = get_close_matches(name.lower(), spelled, n=1, cutoff=0.55)
    return f" Did you mean {spelled[close[0]]!r}?" if close else ""


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """The number and its noun.

    >>> counted(1, "line"), counted(2000, "hypothesis", "hypotheses")
    ('1 line', '2000 hypotheses')
    """
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Sequence[object], most: int = 5) -> str:
    """The first few items, and how many follow.

    >>> listed(range(1, 9), most=3)
    '1, 2, 3 and 5 more'
    """
    shown = ", ".join(str(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most} more"


def quoted(value: object, width: int = 60) -> str:
    """A value from the user, short and safe to print."""
    text = repr(value[: width + 1] if isinstance(value, str) else value)
    return text if len(text) <= width + 2 else text[:width] + "..."


def check_together(*checks: Callable[[], object]) -> None:
    """Raise all of their refusals as one, so that mending the first does not uncover the next."""
    messages = []
    for check in checks:
        try:
            check()
        except InputError as error:
            messages.append(str(error))
    if messages:
        raise InputError(" ; also: ".join(messages))


def module_command(*arguments: str) -> str:
    """A command for this very Python: a bare `pip` may belong to another environment."""
    import shlex
    import shutil
    from pathlib import Path
    from subprocess import list2cmdline

    is_active = Path(shutil.which("python") or "").parent == Path(sys.executable).parent
    python = "python" if is_active else sys.executable
    # Windows' shell takes single quotes for part of the name.
    return (list2cmdline if sys.platform == "win32" else shlex.join)([python, "-m", *arguments])


def install_command(*extras: str) -> str:
    """pip takes the extras from the installed textgauge, so this works without the clone."""
    return module_command("pip", "install", f"textgauge[{','.join(extras)}]")


def import_extra(module: str, *, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"{purpose} needs {module}, which could not be imported ({error}). "
            f"Install it with: {install_command(extra)}"
        ) from error
