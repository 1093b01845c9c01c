"""Keeps users' text as text in each output format."""

import re

# Control characters, lone surrogates, line separators and overrides of writing direction.
_INVISIBLE = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_MARKDOWN = re.compile(r"[\\`*\[\]<>|~&$#!@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)")
_LATEX = str.maketrans(
    {special: "\\" + special for special in "&%$#_{}"}
    | {bracket: "{" + bracket + "}" for bracket in "[]*"}  # would extend a \\ before it
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
    }
)


def printable(text: str) -> str:
    r"""Text that cannot steer a terminal or break a line.

    >>> print(printable("red\x1b[31m\n"))
    red\x1b[31m\n
    """
    return _INVISIBLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text))


def html(text: str) -> str:
    from html import escape

    return escape(printable(text))


def latex(text: str) -> str:
    return printable(text).translate(_LATEX).replace("--", "-{}-")


def spreadsheet(text: str) -> str:
    """A cell that no spreadsheet takes for a formula.

    >>> spreadsheet("=1+1"), spreadsheet("a=b")
    ("'=1+1", 'a=b')
    """
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return "'" + text if is_formula else text
