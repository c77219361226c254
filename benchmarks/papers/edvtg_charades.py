"""ED-VTG's tables 7 to 9 at our size, through `whenabouts reproduce`, on the feature split of Charades-STA.

python benchmarks/run.py edvtg-charades DATA FOLDER

DATA is as `reproduce edvtg 7-small --check` asks. Finished runs in FOLDER are kept, and an interrupted one resumes.
"""

import json
import sys

from support.common import WHENABOUTS, run
from support.results import table

# Tables 7 and 8 begin with the same row, so their gains can stand together.
TABLES = {"edvtg-charades": ("8-small", "7-small"), "edvtg-charades-losses": ("9-small",)}
COLUMNS = "Model", "R1@0.5", "mIoU", "Gain on the first, paired", "Queries enriched, %", "The paper's mIoU, at 7B"


def main(data: str, folder: str) -> None:
    for name, of_paper in TABLES.items():
        rows = {}
        for number in of_paper:
            printed = run(*WHENABOUTS, "reproduce", "edvtg", number, "--data", data, "--out", folder, "--json").out
            rows |= {one["title"]: one for one in json.loads(printed)["rows"]}
        with table(name, *COLUMNS) as row:
            for title, one in sorted(rows.items(), key=lambda pair: not pair[1]["paper"]):
                gain = "{:+.1f} ({:.1f} to {:.1f})".format(one["gain"], *one["gain_interval"]) if one["gain"] else ""
                paper = one["paper"]["mIoU"] if one["paper"] else ""
                row(title, one["ours"]["R1@0.5"], one["ours"]["mIoU"], gain, one["enriched"] or "", paper)


if __name__ == "__main__":
    main(*sys.argv[1:])
