"""Each stated limit, at the limit and just over it, under a cap on memory and time.

An input at a limit must be taken. One over it must be refused with a message that names the limit.
model_limits.py has the limits of models.
"""

import gzip
import http.client
import json
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import chdir, closing
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from capped import Outcome, textgauge
from harness import arguments, print_table

MEGABYTES, SECONDS = 2000, 300
GIB = 2**30
run = partial(textgauge, megabytes=MEGABYTES, seconds=SECONDS)


class Limit(NamedTuple):
    name: str
    most: int
    trial: Callable[[int], Outcome]
    #: What the refusal must say.
    named: str
    #: Whether an input over it is cut or divided with a warning, and not refused.
    warns: bool = False


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def words(count):
    return " ".join(f"w{n}" for n in range(count))


def text_in_a_line(size):
    path = write("long.txt", words(size // 4)[:size] + "\n")
    return run("score", path, "-r", path)


def text_in_a_record(size):
    text = words(size // 4)[:size]
    return run("score", write("long.jsonl", json.dumps({"output": text, "reference": text})))


def bytes_in_a_pipe(size):
    program = (
        f"import sys; lines, rest = divmod({size}, 2**19); write = sys.stdout.buffer.write\n"
        "for _ in range(lines): write(b'a' * (2**19 - 1) + b'\\n')\n"
        "write(b'a' * rest)"
    )
    command = [sys.executable, "-c", program]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as source:
        return run("score", "-", "-m", "repetition:tokenize=none", stdin=source.stdout)


def bytes_from_a_small_gzip_file(size):
    line = b"a" * (2**19 - 1) + b"\n"
    lines, rest = divmod(size, len(line))
    Path("packed.gz").write_bytes(gzip.compress(line) * lines + gzip.compress(line[:rest]))
    return run("score", "packed.gz", "-m", "repetition:tokenize=none")


def levels_of_json(depth):
    nest = "[" * (depth - 1) + "]" * (depth - 1)
    return run("score", write("deep.jsonl", f'{{"output": "a", "reference": "a", "x": {nest}}}'))


def levels_of_xml(depth):
    nest = "<x>" * (depth - 2) + "</x>" * (depth - 2)
    entry = f'<entry eid="1"><lex>a b</lex>{nest}</entry>'
    references = write("deep.xml", f"<benchmark>{entry}</benchmark>")
    return run("score", write("a.txt", "a b\n"), "-r", references)


def cells_in_a_workbook(cells):
    """Each row counts for one cell more than it has."""
    program = (
        "import openpyxl; book = openpyxl.Workbook(); sheet = book.active\n"
        f"for row in range(1, {cells // 10_000} + 1):\n"
        "    for column, name in ((1, 'output'), (2, 'reference'), (9_999, 'note')):\n"
        "        sheet.cell(row, column, name if row == 1 else f'rain fell {row}')\n"
        f"if {cells % 10_000}: sheet.cell(row + 1, 1, 'a')\n"
        "book.save('wide.xlsx')"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
    return run("score", "wide.xlsx")


def fields_as_tags(count):
    row = {"output": "a b", "reference": "a b"} | {f"t{n}": "x" for n in range(count - 2)}
    return run("compare", write("tags.jsonl", f"{json.dumps(row)}\n" * 3), "--by", "t0")


def slices(count):
    texts = write("a.txt", "".join(f"rain fell {n}\n" for n in range(2 * count)))
    tags = write("tags.txt", "".join(f"{n // 2}\n" for n in range(2 * count)))
    return run("compare", texts, "-r", texts, "--tag", f"t={tags}", "--by", "t")


def rounds_of_resampling(count):
    outputs, references = write("a.txt", "a b\nc\n" * 5), write("r.txt", "a b\nc d\n" * 5)
    return run("compare", outputs, references, "-r", references, "-m", "wer", "--samples", count)


def rows_in_an_exported_sheet(count):
    path = write("a.txt", "a\n" * count)
    return run("score", path, "-m", "repetition", "--segments", "-f", "csv", "--export", "a.xlsx")


def bytes_from_a_small_saved_run(size):
    """Padded with a member that only claims its size."""
    path = write("a.txt", "a b\n")
    run("score", path, "-r", path, "-o", "run.tg")
    with zipfile.ZipFile("run.tg", "a") as archive:
        held = sum(member.file_size for member in archive.infolist())
        archive.writestr("padding", "")
        archive.getinfo("padding").file_size = size - held
    return run("score", "run.tg")


def order_of_nist(order):
    path = write("a.txt", f"{words(5000)}\n{words(50)}\n")
    return run("score", path, "-r", path, "-m", f"nist:order={order}")


def tokens_for_meteor15(count):
    outputs, references = write("a.txt", words(count)), write("r.txt", words(20_000))
    return run("score", outputs, "-r", references, "-m", "meteor15")


def matches_for_meteor15(count):
    """A word matches each of its 2,000 occurrences in the reference."""
    rows, rest = divmod(count, 2000)
    outputs, references = (f"{'w ' * n} {words(rest)}" for n in (rows, 2000))
    return run("score", write("a.txt", outputs), "-r", write("r.txt", references), "-m", "meteor15")


def words_a_side(metric, count):
    rows = (f"{side}{n} {n % 17} {n % 89} {n + 1}\n" for side in "vw" for n in range(count))
    vectors = write("vectors.txt", "".join(rows))
    outputs, references = (
        write("a.txt", words(count)),
        write("r.txt", words(4000).replace("w", "v")),
    )
    return run("score", outputs, "-r", references, "-m", f"{metric}:vectors={vectors}")


def bytes_in_a_request(size):
    """One rating, padded with spaces. The server's refusal counts as the command's."""
    study, replies = f"study-{size}.toml", []
    run("study", "create", write("a.txt", "rain fell\n"), "--protocol", "direct", "-o", study)

    def rate(printed):
        links = json.loads(b"".join(takewhile(lambda line: line != b"}\n", printed)) + b"}")
        link = urlsplit(next(iter(links["raters"].values())))
        with closing(http.client.HTTPConnection("127.0.0.1", link.port)) as server:
            server.request("GET", f"{link.path}/page")
            key = json.load(server.getresponse())["key"]
            rating = {"key": key, "request": "1", "seconds": 9, "answer": [{"value": 50}]}
            server.request("POST", f"{link.path}/rating", json.dumps(rating).ljust(size))
            reply = server.getresponse()
            replies.append((reply.status, reply.read().decode()))

    flags = "--host", "127.0.0.1", "--port", 0, "--format", "json"
    outcome = run("study", "serve", study, *flags, client=rate)
    ((status, text),) = replies
    return outcome._replace(status={200: 0, 413: 2}.get(status, status), errors=[text])


LIMITS = (
    Limit("characters in a line", 1_000_000, text_in_a_line, "1,000,000"),
    Limit("characters in a record's text", 1_000_000, text_in_a_record, "1,000,000"),
    Limit("bytes in a pipe", GIB, bytes_in_a_pipe, f"{GIB:,}"),
    Limit("bytes from a small gzip file", GIB, bytes_from_a_small_gzip_file, f"{GIB:,}"),
    Limit("levels of JSON", 100, levels_of_json, "100 levels"),
    Limit("levels of XML", 100, levels_of_xml, "100 levels"),
    Limit("cells in a workbook", 20_000_000, cells_in_a_workbook, "20,000,000"),
    Limit("fields as tags", 500, fields_as_tags, "no tag"),
    Limit("slices", 50, slices, "50 slices"),
    Limit("rounds of resampling", 10_000_000, rounds_of_resampling, "10,000,000"),
    Limit("rows in an exported sheet", 2**20 - 1, rows_in_an_exported_sheet, "1,048,575"),
    Limit("bytes from a small saved run", 16 * GIB, bytes_from_a_small_saved_run, "16 GB"),
    Limit("order of nist", 9, order_of_nist, "9"),
    Limit("tokens for meteor15", 20_000, tokens_for_meteor15, "20,000"),
    Limit("matches for meteor15", 4_000_000, matches_for_meteor15, "4,000,000"),
    Limit("words a side for wmd", 4000, partial(words_a_side, "wmd"), "16,000,000"),
    Limit("words a side for yisi", 4000, partial(words_a_side, "yisi"), "16,000,000"),
    Limit("bytes in a request to a study", 64 * 1024, bytes_in_a_request, "65536"),
)


def verdict(outcome, is_right):
    taken = f"{outcome.cpu_seconds:.1f} s, {outcome.megabytes:.0f} MB"
    return taken if is_right else f"FAILED ({outcome.status}: {outcome.message[:200]}), {taken}"


def row(limit):
    def names_it(outcome):
        return any(limit.named in line for line in outcome.errors)

    at, over = limit.trial(limit.most), limit.trial(limit.most + 1)
    taken = at.status == 0 and not (limit.warns and names_it(at))
    told = over.status == (0 if limit.warns else 2) and names_it(over)
    beyond = "warned" if limit.warns else "refused"
    return limit.name, f"{limit.most:,}", verdict(at, taken), f"{beyond}: {verdict(over, told)}"


def try_limits(limits, description):
    parser = arguments(description)
    parser.add_argument("only", nargs="*", metavar="WORD", help="the limits whose names hold one")
    only = parser.parse_args().only or [""]
    rows = (row(limit) for limit in limits if any(word in limit.name for word in only))
    cap = f"Within {MEGABYTES:,} MB and {SECONDS} s"
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        print_table([cap, "Limit", "At it", "Over it"], rows)


if __name__ == "__main__":
    try_limits(LIMITS, __doc__)
