"""The report of 20 systems on 2,000 segments: building it, and using it in Chromium."""

import shutil
import tempfile
import time
from pathlib import Path

from harness import arguments, best_time, print_table
from playwright.sync_api import sync_playwright

import textgauge as tg

SYSTEMS, SEGMENTS = 20, 2000

# From a change of a control until the frame that shows it has been drawn.
CHANGE = """async ([id, value]) => {
    const control = document.getElementById(id), start = performance.now();
    control[control.type === "checkbox" ? "checked" : "value"] = value;
    for (const name of ["input", "change"]) control.dispatchEvent(new Event(name));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}"""
STEPS = {
    "sort": ("order", "A’s largest leads"),
    "change metric": ("metric", "chrf"),
    "show all 20": ("everyone", True),
    "first search": ("search", "police"),
    "next search": ("search", "order"),
}


def build_run(folder):
    """WMT22 de-en, filled up to size with copies that each lack some words."""

    def column(path):
        return (path.read_text("utf-8").removesuffix("\n").split("\n") * 2)[:SEGMENTS]

    def thinned(text, step):
        return " ".join(word for k, word in enumerate(text.split(), start=1) if k % step)

    real = [column(path) for path in sorted(folder.glob("system-outputs/*"))]
    systems = {
        f"system {n + 1}": real[n]
        if n < len(real)
        else [thinned(t, n) for t in real[n % len(real)]]
        for n in range(SYSTEMS)
    }
    references = zip(*map(column, sorted(folder.glob("references/*"))), strict=True)
    return tg.evaluate(systems, references, sources=column(next(folder.glob("sources/*"))))


def main():
    run = build_run(arguments(__doc__).parse_args().data / "wmt22-de-en")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        seconds, path = best_time(lambda: run.report(Path(folder) / "report.html"), 1)
        row = {"build, CPU": f"{seconds:.1f} s", "file": f"{path.stat().st_size / 1e6:.1f} MB"}
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector(".segment")
        row["load"] = f"{time.perf_counter() - start:.1f} s"
        page.locator("#controls").scroll_into_view_if_needed()
        row |= {name: f"{page.evaluate(CHANGE, step):.0f} ms" for name, step in STEPS.items()}
    print_table(list(row), [list(row.values())])


if __name__ == "__main__":
    main()
