"""WMT's test sets and submissions: SGML until 2020, XML since, and NIST's mteval XML."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from textgauge.errors import InputError, counted, quoted
from textgauge.io.rows import Records, numbered

_TAG = re.compile(r"<(/?)(seg|doc|srcset|refset|tstset)\b([^<>]*)>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s/]+))""")
_ESCAPE = re.compile(r"&(amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_SIDES = {"srcset": "src", "refset": "ref", "tstset": "hyp"}


class _Segment(NamedTuple):
    side: str  # src, ref or hyp
    author: str
    document: Mapping[str, str]
    number: str
    text: str


def sgml_records(text: str, name: str) -> Records:
    return _records(_sgml_segments(text, name), name)


def _sgml_segments(text: str, name: str) -> Iterator[_Segment]:
    """These files leave & and < unescaped, so only their own few tags count as markup."""
    side, count = "hyp", 0
    collection: dict[str, str] = {}
    document: dict[str, str] = {}
    tags = _TAG.finditer(text)
    for tag in tags:
        if tag[1]:
            continue
        kind = tag[2].lower()
        own = {key.lower(): "".join(value) for key, *value in _ATTRIBUTE.findall(tag[3])}
        if kind in _SIDES:
            side, collection = _SIDES[kind], own
        elif kind == "doc":
            document, count = own, 0
        else:
            count, content = count + 1, ""
            if not tag[3].endswith("/"):
                end = next(tags, None)
                if end is None or (end[1], end[2].lower()) != ("/", "seg"):
                    line = text.count("\n", 0, tag.start()) + 1
                    raise InputError(f"{name}, line {line}: <seg> is not closed. Add </seg>.")
                content = _ESCAPE.sub(lambda m: html.unescape(m[0]), text[tag.end() : end.start()])
            author = _author(collection | document)
            yield _Segment(side, author, document, own.get("id", str(count)), content)


def mteval_records(root: Element, name: str) -> Records:
    segments = (
        segment
        for group in root.iter()
        if group.tag in _SIDES
        for doc in group.iter("doc")
        for segment in _segments(doc, _SIDES[group.tag], _author(group.attrib | doc.attrib), doc)
    )
    return _records(segments, name)


def wmt_records(root: Element, name: str) -> Records:
    documents = [doc for doc in root.iter("doc") if "testsuite" not in doc.attrib]
    segments = (
        segment
        for doc in documents
        for part in doc
        if part.tag in _SIDES.values()
        for segment in _segments(part, part.tag, _author(part.attrib), doc)
    )
    records = _records(segments, name)
    if suites := len(root.findall(".//doc[@testsuite]")):
        records.warnings.append(
            f"{name}: {counted(suites, 'document')} of test suites left out, as in WMT's scoring."
        )
    return records


def _author(attributes: Mapping[str, str]) -> str:
    names = ("refid", "sysid", "translator", "system")
    return next((attributes[name] for name in names if name in attributes), "")


def _segments(parent: Element, side: str, author: str, doc: Element) -> Iterator[_Segment]:
    for count, seg in enumerate(parent.iter("seg"), start=1):
        yield _Segment(side, author, doc.attrib, seg.get("id", str(count)), "".join(seg.itertext()))


def _records(segments: Iterable[_Segment], name: str) -> Records:
    """A row for each segment, or for each system and segment if the file has outputs."""
    rows: dict[str, dict[str, Any]] = {}
    outputs: dict[str, dict[str, str]] = {}
    seen = set()
    for side, author, document, number, text in segments:
        doc = document.get("docid", document.get("id", ""))
        key, text = f"{doc}:{number}", text.strip()
        if (side, author, key) in seen:
            raise InputError(
                f"{name} has segment {quoted(number)} of document {quoted(doc)} twice for "
                f"{quoted(author or side)}. Give each system or translator its own name."
            )
        seen.add((side, author, key))
        tags = {k: v for k, v in document.items() if k not in ("id", "docid", "sysid", "refid")}
        row = rows.setdefault(key, tags | {"id": key, "doc": doc})
        if side == "src":
            row["source"] = text
        elif side == "ref":
            row.setdefault("references", []).append(text)
            row[f"ref_{author}"] = [text]
        else:
            outputs.setdefault(author, {})[key] = text
    if not rows:
        raise InputError(f"{name} has no <seg> elements in a <doc>, so there are no segments.")
    whole = [
        row | {"hypothesis": texts.get(key)} | ({"system": system} if system else {})
        for system, texts in outputs.items()
        for key, row in rows.items()
    ]
    return numbered(name, whole or list(rows.values()), "id")
