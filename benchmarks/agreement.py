"""Alpha's speed beside the krippendorff package, and how often the intervals cover."""

import krippendorff
import numpy as np
from harness import arguments, best_time, print_table

from textgauge.stats import agreement
from textgauge.stats.agreement import Ratings

COEFFICIENTS = {
    **{
        f"alpha, {level}": lambda own, level=level: agreement.krippendorff_alpha(own, level)
        for level in agreement.LEVELS
    },
    "Cohen's kappa": agreement.cohen_kappa,
    "Fleiss' kappa": agreement.fleiss_kappa,
    "ICC(2,1)": agreement.icc,
}


def simulated(rng, raters, items, points, gaps):
    """Ratings from 1 to `points`, with a correlation of about 0.6."""
    values = rng.normal(size=items) + rng.normal(0, 0.8, (raters, items))
    values = np.clip(np.round((values / 4 + 0.5) * (points - 1)), 0, points - 1) + 1
    return np.where(rng.random(values.shape) < gaps, np.nan, values)


def speeds(rng):
    for raters, items, points, gaps in ((5, 20_000, 5, 0.2), (100, 2000, 100, 0.95)):
        matrix = simulated(rng, raters, items, points, gaps)
        ours, found = best_time(
            lambda own=matrix: agreement.krippendorff_alpha(Ratings.of_matrix(own)), 3
        )
        theirs, expected = best_time(lambda own=matrix: krippendorff.alpha(own), 3)
        gap = f"{abs(found.value - expected):.0e}"
        yield raters, items, points, f"{ours * 1000:.0f} ms", f"{theirs / ours:.1f}", gap


def coverages(rng):
    for name, coefficient in COEFFICIENTS.items():
        raters, row = 2 if "Cohen" in name else 4, [name]
        truth = coefficient(Ratings.of_matrix(simulated(rng, raters, 200_000, 5, 0.2))).value
        for items in (25, 100):
            tables = (Ratings.of_matrix(simulated(rng, raters, items, 5, 0.2)) for _ in range(1000))
            ends = np.array([coefficient(own).interval or (np.nan,) * 2 for own in tables])
            row.append(f"{np.mean((ends[:, 0] <= truth) & (truth <= ends[:, 1])):.1%}")
        yield row


def main():
    arguments(__doc__).parse_args()
    rng = np.random.default_rng(0)
    print_table(["Raters", "Items", "Points", "CPU time", "Times as fast", "Gap"], speeds(rng))
    print_table(["Coefficient", "25 items", "100 items"], coverages(rng))


if __name__ == "__main__":
    main()
