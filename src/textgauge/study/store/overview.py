"""The figures of the owner's page. Run on a database, this module prints them as JSON."""

import json
import sys
from dataclasses import asdict
from typing import Any

from textgauge.errors import InputError
from textgauge.study.quality import rater_quality
from textgauge.study.store.database import transaction
from textgauge.study.store.progress import progress
from textgauge.study.store.raters import roster
from textgauge.study.store.reading import read_study


def overview(path: str, raters_per_item: int) -> dict[str, Any]:
    with transaction(path) as db:
        found, raters = progress(db, raters_per_item), roster(db)
    ratings = read_study(path)
    comments = {(j.rater, j.item, j.comment): None for j in ratings.judgements if j.comment}
    return {
        "progress": asdict(found),
        "raters": [dict(rater) for rater in raters],
        "quality": {own.rater: asdict(own) for own in rater_quality(ratings)},
        "comments": list(comments),
    }


if __name__ == "__main__":
    try:
        print(json.dumps(overview(sys.argv[1], int(sys.argv[2]))))
    except InputError as error:
        sys.exit(str(error))
