"""A small simulated study with a question under every protocol, and awkward texts."""

import random

from textgauge.study.judgements import (
    Conduct,
    Exclusion,
    Item,
    Judgement,
    Question,
    Ratings,
    Span,
)

SYSTEMS = ("good", "+fair", "poor")
QUESTIONS = (
    Question(name="fluency", protocol="likert", wording="Is it fluent?", low=1, high=5),
    Question(name="redundancy", protocol="direct", low=0, high=100, higher_is_better=False),
    Question(name="choice", protocol="pairwise"),
    Question(name="extremes", protocol="best_worst"),
    Question(name="ranking", protocol="ranking"),
    Question(name="mqm", protocol="mqm"),
    Question(name="esa", protocol="esa", low=0, high=100),
    Question(name="pyramid", protocol="pyramid"),
)


def every_protocol(size=6):
    """`good` is best and `poor` worst. The rater `dan` says the opposite, and is excluded."""
    rng = random.Random(0)
    items = {
        f"i{k}": Item(
            id=f"i{k}",
            outputs={
                "good": f'The "old" mill, número {k},\tstands by the river.',
                "+fair": f"=The mill {k} stands\nby a river 😀.",
                "poor": f"Mill <b>{k}</b> river.",
            },
            source=f"Die Mühle {k} steht am Fluss.",
            references=(f"The old mill {k} stands by the river.",),
            units=("It is a mill.", "It is old.", "It is by a river."),
            unit_weights=(2.0, 1.0, 1.0),
        )
        for k in range(size)
    }
    found = []
    for item in items:
        for rater in ("ann", "bob", "cy", "dan"):
            about = {"item": item, "rater": rater, "seconds": float(rng.randint(5, 20))}
            places = (2, 1, 0) if rater == "dan" else (0, 1, 2)
            for system, place in zip(SYSTEMS, places, strict=True):
                luck = rng.randint(0, 1)
                major = Span(severity="major", category="Accuracy/Omission")
                minor = Span(severity="minor", category="Fluency/Punctuation", start=1, end=4)
                spans = (major,) * place + (minor,) * luck
                answers = {
                    "fluency": {"value": 5.0 - 1.5 * place - luck},
                    "redundancy": {"value": 30.0 * place + rng.randint(0, 20)},
                    "mqm": {"spans": spans},
                    "esa": {"value": 90.0 - 30 * place - luck, "spans": spans},
                    "pyramid": {"present": (place < 2, place < 1, bool(luck))},
                }
                for name, answer in answers.items():
                    found.append(Judgement(systems=(system,), question=name, **about, **answer))
            ranks = tuple(place + 1 for place in places)
            for name in ("extremes", "ranking"):
                found.append(Judgement(systems=SYSTEMS, question=name, ranks=ranks, **about))
            for pair in ((0, 1), (2, 1)):
                shown, own = (tuple(column[k] for k in pair) for column in (SYSTEMS, ranks))
                own = (1, 1) if rng.random() < 0.2 else own
                found.append(Judgement(systems=shown, question="choice", ranks=own, **about))
    check = {"item": "check", "systems": (), "question": "fluency", "kind": "attention"}
    found += [Judgement(rater=r, value=2.0, passed=r != "dan", **check) for r in ("ann", "dan")]
    again = {"item": "i0", "systems": ("good",), "question": "fluency", "rater": "ann"}
    found += [Judgement(value=1.0, kind=kind, **again) for kind in ("degraded", "repeat")]
    return Ratings(
        name="simulated",
        questions={question.name: question for question in QUESTIONS},
        items=items,
        judgements=tuple(found),
        history=(Judgement(value=3.0, time="2026-01-02T03:04:05Z", comment="slip", **again),),
        exclusions=(Exclusion(rater="dan", reason="contrary"),),
        conduct=Conduct(
            study_id="simulated", instructions="Read.", shown=("source",), blinded=True
        ),
    )
