"""A few ratings and preferences, to be laid out in many ways."""

CELLS = {
    ("1", "a"): (5, 4),
    ("1", "b"): (2, 3),
    ("2", "a"): (4, 4),
    ("2", "b"): (1, 3),
    ("3", "a"): (3, 5),
    ("3", "b"): (2, 2),
}
RATERS = ("rater1", "rater2")
LONG = [(i, s, r, v) for (i, s), own in CELLS.items() for r, v in zip(RATERS, own, strict=True)]
WORDS = ("awful", "bad", "fair", "good", "great")
WINS = [("1", "a", "b"), ("2", "a", "b"), ("3", "b", "a"), ("4", "a", "b")]
