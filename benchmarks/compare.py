"""All pairs of the WMT22 de-en systems against sacreBLEU's one baseline, as whole commands."""

import resource
import sys
from pathlib import Path

from harness import arguments, command_time, print_table


def main():
    folder = arguments(__doc__).parse_args().data / "wmt22-de-en"
    outputs = sorted(folder.glob("system-outputs/*"))
    reference = next(folder.glob("references/*ref.A.en"))
    programs = Path(sys.executable).parent

    ours = [programs / "textgauge", "compare", *outputs, "-r", reference, "-m", "bleu,chrf"]
    seconds, _ = command_time([*ours, "--samples", "10000"], 3)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024  # Linux counts in KB
    peer = [programs / "sacrebleu", reference, "-i", *outputs, "-m", "bleu", "chrf", "-f", "text"]
    theirs, _ = command_time([*peer, "--paired-ar", "--paired-ar-n", "10000"], 1)
    print_table(
        ["textgauge, 36 pairs", "peak memory", "sacrebleu, 8 pairs", "ratio"],
        [[f"{seconds:.2f} s", f"{peak:.0f} MB", f"{theirs:.1f} s", f"{theirs / seconds:.0f}x"]],
    )


if __name__ == "__main__":
    main()
