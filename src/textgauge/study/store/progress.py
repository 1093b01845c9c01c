"""How far a study has come."""

from dataclasses import dataclass

from textgauge.study.store.database import Database, value

_ANSWERED = """
    SELECT task, count(*) AS raters FROM pages JOIN raters ON raters.id = rater
    WHERE kind = 'ordinary' AND state = 'answered' AND excluded IS NULL GROUP BY task"""


@dataclass(frozen=True)
class Progress:
    tasks: int
    #: Tasks that have all their raters.
    complete: int
    #: Ordinary ratings that count, but for any beyond those wanted.
    ratings: int
    wanted: int


def progress(db: Database, raters_per_item: int) -> Progress:
    counts = [row["raters"] for row in db.execute(_ANSWERED)]
    tasks = value(db, "SELECT count(*) FROM tasks")
    return Progress(
        tasks=tasks,
        complete=sum(count >= raters_per_item for count in counts),
        ratings=sum(min(count, raters_per_item) for count in counts),
        wanted=tasks * raters_per_item,
    )


def rated_pages(db: Database) -> int:
    """Those of checks and of excluded raters are among them."""
    return value(db, "SELECT count(DISTINCT page) FROM ratings")
