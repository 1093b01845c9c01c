"""A small study whose right results are known, and a simulated rater who reads with care."""

import json
import re
from contextlib import closing, contextmanager

from textgauge.study.design import wording
from textgauge.study.design.file import parse_study, save_study
from textgauge.study.store.database import connect, transaction
from textgauge.study.store.desk import Desk
from textgauge.study.store.raters import personal_links, rater_with
from textgauge.study.store.revisions import adopt, current_revision

#: Each system's telling word, best first.
WORDS = {"sys-good": "splendid", "sys-fair": "passable", "sys-poor": "dreadful"}
UNITS = ["It rains.", "It is cold."]


def output(item, word):
    """The word's offsets differ between code points and UTF-16."""
    return f"😀 𝒳 Report {item} is {word} in every way <b>today</b>."


def write_records(path, items):
    rows = [
        {"id": f"seg-{i}", "system": system, "hypothesis": output(i, word), "units": UNITS}
        | {"source": f"Source {i}", "references": [output(i, "humane")]}
        for i in range(items)
        for system, word in WORDS.items()
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def study_of(protocol="likert", items=4, words=WORDS, **settings):
    name = protocol if protocol in (*wording.FIXED, "typicality") else "quality"
    sizes = {"pairwise": 2, "best_worst": 3, "ranking": 3}
    fields = {
        "format": 1,
        "title": "A simulated study",
        "protocol": protocol,
        "show": ["source"],
        "questions": [wording.question_for(protocol, name, "")],
        "comparison": {"size": sizes[protocol], "sets_per_item": 3} if protocol in sizes else {},
        "items": [
            {"id": f"seg-{i}", "source": f"Source {i}", "units": UNITS}
            | {"outputs": {system: output(i, word) for system, word in words.items()}}
            for i in range(items)
        ],
    } | settings
    text = {"attention_text": wording.attention_text_for(protocol)}
    return parse_study(fields | {"checks": text | settings.get("checks", {})}, "study")


def install(study, path):
    """What `study serve` does before it listens. Gives the warnings."""
    warnings = []
    save_study(study, path)
    with transaction(path, write=True, create=True) as db:
        adopt(db, study, str(path), warnings)
    return warnings


class Room:
    """A study's desk, without HTTP, and with a clock that the test moves."""

    def __init__(self, db, study):
        self.db, self.study, self.now = db, study, 1e9
        self.desk = Desk(db, study, current_revision(db), lambda: self.now)
        self.tokens = personal_links(db)

    def rater(self, name):
        return rater_with(self.db, self.tokens[name])

    def view(self, name, position=None):
        return self.desk.view(self.rater(name), position)

    def answer(self, name, page, reply=None, request="first"):
        reply = reply or careful_reply(self.study.protocol, page["texts"])
        return self.desk.record(self.rater(name), page["key"], request, [reply], "", 5.0)

    def finish(self, name):
        pages = []
        while "done" not in (page := self.view(name)):
            self.answer(name, page)
            pages.append(page)
        return pages


@contextmanager
def room_for(study, path):
    install(study, path)
    with closing(connect(path)) as db:
        db.execute("PRAGMA synchronous = OFF")
        yield Room(db, study)


def merit(text):
    """3 for the best system down to 1, 4 for the reference, 0 if damaged, 5 for a request."""
    if text.startswith("To show"):
        return 5
    found = re.fullmatch(
        re.escape(output("N", "W")).replace("N", r"\d+").replace("W", r"(\w+)"), text
    )
    return {"dreadful": 1, "passable": 2, "splendid": 3, "humane": 4}.get(found and found[1], 0)


def careful_reply(protocol, texts):
    text, merits = texts[0], [merit(text) for text in texts]
    if len(texts) > 1:
        order = sorted(range(len(texts)), key=lambda i: -merits[i])
        return {"ranks": [order.index(i) + 1 for i in range(len(texts))]}
    if protocol == "pyramid":
        return {"present": [merits[0] > 1, merits[0] > 2]}
    if protocol in ("mqm", "esa"):
        score = {"value": 25 * min(merits[0], 4)} if protocol == "esa" else {}
        return {"spans": _errors(text, "Other" if protocol == "mqm" else ""), **score}
    if merits[0] == 5:
        return {"value": int(re.search(r"\d+", text)[0])}
    return {"value": 25 * merits[0] if protocol == "direct" else 1 + merits[0]}


def _errors(text, category):
    places = {
        0: [("Report|way", "major"), ("$", "major")],
        1: [("is dreadful", "major")],
        2: [("passable", "minor")],
        5: [("reading", "major")],
    }
    spans = [
        (re.search(pattern, text), severity) for pattern, severity in places.get(merit(text), ())
    ]
    return [
        {"start": found.start() if found[0] else None, "end": found.end() if found[0] else None}
        | {"severity": severity, "category": category}
        for found, severity in spans
    ]
