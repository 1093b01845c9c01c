"""A study's ratings in the form that joins them to the outputs of a run."""

from textgauge.io.ratings import Judgement, Sheet
from textgauge.study.judgements import Ratings
from textgauge.study.values import observations, require_ratings


def numbers_by_output(ratings: Ratings, question: str) -> dict[tuple[str, str], list[float]]:
    """By item and system, each counted rater's value."""
    seen, found = observations(ratings, question), dict[tuple[str, str], list[float]]()
    for item, system, value in zip(seen.item, seen.system, seen.value.tolist(), strict=True):
        found.setdefault((seen.items[item], seen.systems[system]), []).append(value)
    return found


def falling(ratings: Ratings) -> list[str]:
    """The ratings that are better when lower."""
    return [
        name
        for name, question in ratings.questions.items()
        if not question.higher_is_better and ratings.counted(name)
    ]


def sheet_of(ratings: Ratings) -> Sheet:
    """The texts go along, so that a join to other outputs than those rated is caught."""
    require_ratings(ratings)
    columns = {
        name: [
            Judgement(system, item, tuple(own), ratings.items[item].outputs.get(system))
            for (item, system), own in numbers_by_output(ratings, name).items()
        ]
        for name in ratings.questions
    }
    by_line = all(str(item.line) == key for key, item in ratings.items.items())
    rated = {name: own for name, own in columns.items() if own}
    return Sheet(ratings.name, rated, by_line, ratings.warnings, lower_is_better=falling(ratings))
