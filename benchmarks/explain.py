"""Explaining every output of the 16 WebNLG 2020 systems, in CPU time on one thread."""

from harness import arguments, best_time, print_table

from textgauge.cli.job import Job
from textgauge.io.inputs import Inputs
from textgauge.run.explain.segments import explain_segments
from textgauge.run.run import contents


def main():
    folder = arguments(__doc__).parse_args().data / "webnlg2020-en"
    outputs, references = (tuple(map(str, sorted(folder.glob(p)))) for p in ("outputs/*", "rdf*"))
    inputs = Inputs(hypotheses=outputs, references=references)
    scored = contents(Job(inputs, ["bleu,chrf,rougeL,parent"]).run())
    rows = []
    for key in scored.metrics:
        seconds, found = best_time(
            lambda key=key: [explain_segments(scored, s, key, None, 1)[0] for s in scored.scores], 1
        )
        rows.append([key, f"{sum(map(len, found)):,}", f"{seconds:.1f} s"])
        del found
    print_table(["metric", "outputs", "time"], rows)


if __name__ == "__main__":
    main()
