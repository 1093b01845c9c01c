"""Line-aligned text files."""

import codecs

from textgauge.corpus import LONGEST_TEXT
from textgauge.errors import InputError
from textgauge.io.files import AnyPath, read_bytes


def read_lines(path: AnyPath) -> list[str]:
    """A file's segments. Only LF or CRLF ends one."""
    content = read_bytes(path)
    marked = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if marked else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: the byte 0x{error.object[error.start]:02x} is not valid "
            f"{error.encoding}. Save the file as UTF-8."
        ) from error
    if text.count("\0") * 4 > len(text):
        raise InputError(f"{path} holds NUL bytes, so it is probably UTF-16. Save it as UTF-8.")
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
    if max(map(len, lines), default=0) > LONGEST_TEXT:
        line = next(i for i, text in enumerate(lines, start=1) if len(text) > LONGEST_TEXT)
        raise InputError(
            f"{path}, line {line}: over the limit of {LONGEST_TEXT:,} characters for one text. "
            "Put one segment on each line."
        )
    return lines
