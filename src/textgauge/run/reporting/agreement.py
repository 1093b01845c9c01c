"""The metrics against people's ratings, as `correlate` finds them."""

from collections.abc import Iterator
from dataclasses import replace

from textgauge.report.content import Agreement, Scatter
from textgauge.run.correlate import views
from textgauge.run.correlate.correlations import Correlations, findings_of
from textgauge.run.correlate.procedure import Source, correlate
from textgauge.run.correlate.records import Settings
from textgauge.run.scored import Scored


def agreements_of(
    scored: Scored, settings: Settings, ratings: Source = None
) -> tuple[list[Agreement], list[str]]:
    """One for each of these ratings, or else the run's; and warnings, which have been announced."""
    columns = (
        c for corpus in scored.corpora for own in corpus.ratings.values() for c in own.values()
    )
    if ratings is None and not any(map(any, columns)):
        return [], []
    found = correlate(scored, settings, ratings=ratings)
    findings = findings_of(found)
    *tables, closing = views.for_screen(findings)
    method = " ".join(note for note in closing.notes if note not in findings.signatures.values())
    agreements = [
        Agreement(rating, replace(table, title=""), method, list(_scatters(found, rating)))
        for rating, table in zip(found.ratings, tables, strict=True)
    ]
    return agreements, found.warnings


def _scatters(found: Correlations, rating: str) -> Iterator[Scatter]:
    for c in found:
        if c.rating != rating or c.level == "item":
            continue
        points = found.points(c.metric, rating, c.level)
        if len(points) < 2:
            continue
        figures = "undefined"
        if c.pearson is not None and c.spearman is not None:
            figures = f"{c.pearson:.2f}, Spearman {c.spearman:.2f}".replace("-", "−")
        noun = "systems" if c.level == "system" else "outputs"
        yield Scatter(
            c.metric,
            rating,
            c.level,
            [point.score for point in points],
            [point.rating for point in points],
            [point.system for point in points] if c.level == "system" else [],
            f"{len(points):,} {noun}: Pearson {figures}.",
        )
