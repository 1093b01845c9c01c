"""XML, parsed with no entity expansion, and the WebNLG corpus's use of it."""

from io import BytesIO, StringIO
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from textgauge.errors import InputError, quoted
from textgauge.io.content import DEEPEST, too_deep
from textgauge.io.rows import Records, numbered
from textgauge.io.wmt import mteval_records, wmt_records


def xml_records(content: bytes | str, name: str) -> Records:
    """Bytes are read in the encoding that they declare."""
    root = _parse(content, name)
    if root.find(".//entry") is not None:
        return _webnlg(root, name)
    if root.tag in ("mteval", "srcset", "refset", "tstset"):
        return mteval_records(root, name)
    if root.find(".//seg") is not None:
        return wmt_records(root, name)
    raise InputError(
        f"{name} is XML with the root {quoted(root.tag)}, and has neither WMT's <seg> elements nor "
        "WebNLG's <entry>. Convert it to JSON Lines."
    )


def _parse(content: bytes | str, name: str) -> Element:
    stream = StringIO(content.lstrip()) if isinstance(content, str) else BytesIO(content.lstrip())
    path: list[Element] = []
    try:
        for event, element in iterparse(stream, events=("start", "end")):
            if event == "start":
                element.tag = element.tag.rpartition("}")[2].lower()
                path.append(element)
            else:
                root = path.pop()
            if len(path) > DEEPEST:
                break
        else:
            return root
    except DefusedXmlException as error:
        raise InputError(
            f"{name} declares XML entities, which are never expanded. Write their text in place."
        ) from error
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(
            f"{name} is not valid XML ({error}). Write & as &amp; and < as &lt;, and give "
            "--encoding if the file is not in the encoding that it declares."
        ) from error
    raise too_deep(name)


def _webnlg(root: Element, name: str) -> Records:
    """A row for each entry. A file in several languages has `references_en` and so on."""
    several = len({lex.get("lang") or "en" for lex in root.iter("lex")}) > 1
    entries = list(root.iter("entry"))
    names = [entry.get("eid") for entry in entries]
    distinct = None not in names and len(set(names)) == len(names)  # joined files repeat them
    rows = []
    for number, entry in enumerate(entries, start=1):
        row: dict[str, Any] = {key: value for key, value in entry.items() if key != "eid"}
        row["id"] = entry.get("eid") if distinct else str(number)
        triples = entry.findall("modifiedtripleset/mtriple") or entry.findall("*/otriple")
        row["table"] = [(triple.text or "").strip() for triple in triples]
        for lex in entry.iter("lex"):
            text = lex.findtext("text")  # the enriched release nests it
            field = f"references_{lex.get('lang') or 'en'}" if several else "references"
            row.setdefault(field, []).append(
                ("".join(lex.itertext()) if text is None else text).strip()
            )
        rows.append(row)
    return numbered(name, rows, "id")
