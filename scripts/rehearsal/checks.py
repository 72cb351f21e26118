"""Whether a rehearsal did all that the default configuration would."""

import re
from collections import Counter
from pathlib import Path

from vidcap.report.claims import NOT_RUN
from vidcap.report.table import Table

LABEL = "The data is synthetic"
# No run can judge a claim that needs people, and a generated corpus lacks YouCook2's words and objects.
EXCUSED = re.compile(r"have been collected|is frequent enough|with about \d+ object types")


def planned_jobs(dry_run):
    """From what `vidcap run -n` prints."""
    cells = dry_run.partition(" jobs:\n")[2].partition("To download")[0].replace(",", "").split()
    return Counter(dict(zip(cells[1::2], map(int, cells[::2]), strict=True)))


def planned_products(summary):
    """The tables, the figures and the page, from what `vidcap run --summary` prints."""
    return re.findall(r"^results/\w+/(\w+/(?:tables|figures)/\S+|[\w.]+)\t", summary, re.MULTILINE)


def finished_jobs(results):
    """By the line that ends the log of each job that succeeded."""
    logs = (path.read_text(encoding="utf-8") for path in (results / "logs").rglob("*.log"))
    return Counter(rule for log in logs for rule in re.findall(r"^(\w+) took .* MB\n\Z", log, re.MULTILINE))


def faults(results, jobs, products):
    finished = finished_jobs(results)
    for rule in jobs | finished:
        if jobs[rule] != finished[rule]:
            yield f"{rule} finished {finished[rule]} jobs, and the default has {jobs[rule]}."
    for path in (results / name for name in products):
        if not path.is_file() or not path.stat().st_size:
            yield f"{path} is missing or empty."
        elif path.parent.name != "figures" and LABEL not in path.read_text(encoding="utf-8"):
            yield f"{path} does not say that its data is synthetic."
        elif path.suffix == ".json":
            yield from _not_run(path)


def _not_run(path: Path):
    table = Table.load(path)
    rows = [" ".join(str(cell.value) for cell in row) for row in table.rows]
    if not rows:
        yield f"{path} has no rows."
    for line in (*rows, *table.notes):
        if NOT_RUN in line and not (path.stem == "claims" and EXCUSED.search(line)):
            yield f"{path}: {line}"
