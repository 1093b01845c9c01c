"""The results of a study as a section of the report."""

from textgauge.report.content import People
from textgauge.study.results import views
from textgauge.study.results.study_results import StudyResults, findings_of


def section_of(results: StudyResults) -> People:
    findings = findings_of(results)
    others = views.agreement(findings), views.raters(findings, everyone=True)
    return People(
        rankings=[views.ranking(outcome) for outcome in findings.outcomes.values()],
        others=[table for table in others if table],
        method=views.method(findings),
        description=results.methods,
        warnings=results.warnings,
    )
