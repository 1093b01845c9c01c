"""How often the 95% intervals of `study results` hold the truth, in simulated studies."""

import sys
from pathlib import Path

from harness import arguments, print_table

sys.path.append(str(Path(__file__).parents[1]))

from tests.support.simulated_ratings import compared, coverage, rated

#: Items, raters, and raters for each output.
DESIGNS = ((100, 2, 2), (100, 3, 3), (15, 5, 3), (100, 8, 1), (100, 40, 3))


def main():
    parser = arguments(__doc__)
    parser.add_argument("--rounds", type=int, default=1000, help="studies of each design")
    rounds = parser.parse_args().rounds
    rows = []
    for design in DESIGNS:
        sizes = dict(zip(("items", "raters", "each"), design, strict=True))
        shares = [
            coverage(simulate, rounds, **sizes, named=named)
            for simulate in (rated, compared)
            for named in (True, False)
        ]
        rows.append([*design, *(f"{100 * one:.0f} / {100 * pair:.0f}" for one, pair in shares)])
    header = ["items", "raters", "per output", "means", "ignoring raters"]
    print_table([*header, "strengths", "ignoring raters"], rows)


if __name__ == "__main__":
    main()
