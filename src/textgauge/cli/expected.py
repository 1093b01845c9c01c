"""`textgauge explain --expected`."""

from textgauge.cli.job import Job
from textgauge.cli.output import emit
from textgauge.run.expected.result import tables_of
from textgauge.run.expected.target import Target


def show_expected(job: Job, expected: str, system: str | None, format: str) -> None:
    """Print the variants of the job's metrics that give the expected number."""
    Target.read(expected)  # refuses a mistyped number before anything is scored
    found = job.run().find_settings(expected, system=system, threads=job.threads)
    emit(format, found.to_dict, lambda purpose: tables_of(found, purpose))
