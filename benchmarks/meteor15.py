"""meteor15 against the Meteor 1.5 jar, each as a whole process, on THumB's captions."""

import json
import os
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from harness import arguments, command_time, print_table


def write_lines(path, texts):
    path.write_text("".join(" ".join(text.split()) + "\n" for text in texts), encoding="utf-8")
    return path


def main():
    data = arguments(__doc__).parse_args().data
    with (data / "thumb-coco/rated.jsonl").open(encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    groups = [row["references"] for row in rows]
    package = next(iter(find_spec("pycocoevalcap").submodule_search_locations))

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["TEXTGAUGE_CACHE"] = str(scratch / "cache")
        output = write_lines(scratch / "output.txt", (row["hypothesis"] for row in rows))
        ours = [Path(sys.executable).parent / "textgauge", "score", output, "-m", "meteor15"]
        ours += ["--threads", "1", "--format", "json"]
        for i, column in enumerate(zip(*groups, strict=True)):
            ours += ["-r", write_lines(scratch / f"reference{i}.txt", column)]
        interleaved = write_lines(scratch / "all.txt", (text for g in groups for text in g))
        jar = ["java", "-Xmx2G", "-jar", Path(package, "meteor/meteor-1.5.jar"), output]
        jar += [interleaved, "-l", "en", "-norm", "-q", "-r", str(len(groups[0]))]

        theirs, printed = command_time(jar, 1)
        table = [["Meteor 1.5 jar", f"{theirs:.2f} s", "1.0x", f"{100 * float(printed):.6f}"]]
        for label, repeats in (("textgauge, building the index", 1), ("textgauge, cached", 5)):
            seconds, printed = command_time(ours, repeats)
            score = json.loads(printed)["systems"][0]["scores"]["meteor15"]["score"]
            table.append([label, f"{seconds:.2f} s", f"{theirs / seconds:.1f}x", f"{score:.6f}"])
    print(f"{len(rows):,} captions, {len(groups[0])} references each; textgauge on one thread.\n")
    print_table(["whole process", "wall time", "speed", "score"], table)


if __name__ == "__main__":
    main()
