"""Times agreement on one attribute of simulated tables, against pingouin and krippendorff.

python -m benchmarks.agreement_speed [RATERSxIMAGES...]
"""

import sys
import time
from collections.abc import Callable

import krippendorff
import numpy as np
import pandas as pd
import pingouin

from texsense.ratings.statistics import concordance, reliability
from texsense.ratings.statistics.agreement import measure_agreement
from texsense.ratings.statistics.votes import votes_in, with_person


def simulated(raters: int, images: int, share: float = 1) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    each = round(images * share)
    image = np.concatenate([rng.choice(images, each, replace=False) for _ in range(raters)])
    rater = np.repeat(np.arange(raters), each)
    value = 5 + rng.normal(0, 1.4, images)[image] + rng.normal(0, 0.7, raters)[rater]
    value = (value + rng.normal(0, 1.2, len(value))).round().clip(1, 9)
    columns = {"rater": rater.astype(str), "texture_id": image, "value": value}
    return pd.DataFrame(columns).assign(study="s", group="g", attribute="a", repeat=1)


def timed(work: Callable[[], object]) -> tuple[object, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def compare(table: pd.DataFrame) -> None:
    """Each side starts from the long table."""
    roles = {"data": table, "targets": "texture_id", "raters": "rater", "ratings": "value"}

    def ours(measure: Callable[..., dict[str, float]], name: str) -> Callable[[], float]:
        return lambda: measure(votes_in(with_person(table)))[name]

    def wide() -> pd.DataFrame:
        return table.pivot(index="rater", columns="texture_id", values="value")

    contests = {
        "W": (
            ours(concordance.kendall, "kendall_w"),
            lambda: pingouin.friedman(wide())["W"].iloc[0],
        ),
        "ICC(2,1)": (
            ours(reliability.intraclass, "icc"),
            lambda: pingouin.intraclass_corr(**roles)["ICC"].iloc[1],
        ),
        "alpha": (
            ours(reliability.krippendorff, "krippendorff_alpha"),
            lambda: krippendorff.alpha(wide().to_numpy(), level_of_measurement="ordinal"),
        ),
    }
    for name, sides in contests.items():
        (own, own_seconds), (other, other_seconds) = map(timed, sides)
        print(f"  {name}: {own:.6f} in {own_seconds:.3f} s", end="; ")
        print(f"the library: {other:.6f} in {other_seconds:.3f} s")


def main(sizes: list[str]) -> None:
    print("Seconds of CPU time.")
    for size in sizes or ["20x300", "100x2000", "200x5000"]:
        raters, images = map(int, size.split("x"))
        table = simulated(raters, images)
        print(f"{raters} raters x {images} images:")
        compare(table)
        print(f"  every measure: {timed(lambda t=table: measure_agreement(t))[1]:.3f} s")
    gappy = simulated(20 * raters, 20 * images, 1 / 400)
    seconds = timed(lambda: measure_agreement(gappy))[1]
    print(f"{len(gappy):,} answers of {20 * raters} raters with gaps: {seconds:.3f} s")


if __name__ == "__main__":
    main(sys.argv[1:])
