"""What all of Matplotlib's pictures share: the colours, the style and the way to a file."""

import warnings
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Final

from textgauge.errors import InputError, import_extra
from textgauge.io.files import AnyPath, check_writable, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Picture

#: As in the light scheme of styles/palette.css.
BLUE, BLUE_WASH, ORANGE, ORANGE_WASH = "#175cb0", "#dfecfb", "#a43e08", "#fde5d4"
GREY, _RULE = "#565f6c", "#dce0e6"

#: With the metadata that leaves dates out, so that the same run gives the same files.
FORMATS: Final[Mapping[str, dict[str, None]]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
#: Text stays text: it is neither read as TeX nor drawn as outlines.
PLAIN_TEXT: Final[dict[Any, Any]] = {
    "text.usetex": False,
    "text.parse_math": False,
    "axes.formatter.use_mathtext": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "textgauge",
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
}
_FOR_PAPERS: Final[dict[Any, Any]] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "grid.color": _RULE,
    "savefig.dpi": 200,
    "savefig.bbox": "tight",
}


def require_matplotlib(purpose: str = "A plot") -> ModuleType:
    return import_extra("matplotlib", extra="plots", purpose=purpose)


def styled() -> AbstractContextManager[None]:
    """For drawing and saving a paper's plot, whatever the user's own settings."""
    from matplotlib import rc_context, rcParamsDefault

    defaults = {key: value for key, value in rcParamsDefault.items() if key != "backend"}
    return rc_context(defaults | PLAIN_TEXT | _FOR_PAPERS)


def figure_format(path: AnyPath) -> str:
    """The format that a plot's name asks for. It refuses a file that could not be written."""
    if (suffix := Path(path).suffix.lower()[1:]) not in FORMATS:
        raise InputError(f"Cannot write a plot to {path}. End the name in .png, .svg or .pdf.")
    require_matplotlib()
    check_writable(path)
    return suffix


def save_picture(picture: "Picture", path: AnyPath) -> bool:
    """Write it as its name's ending says. False if the font lacks some of its characters."""
    suffix = figure_format(path)
    with replacing(path) as scratch, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        picture.savefig(scratch, format=suffix, metadata=FORMATS[suffix])
    return not any("missing from" in str(warning.message) for warning in caught)
