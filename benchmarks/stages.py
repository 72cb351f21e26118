"""Where a run's time and memory went, by rule, from the last line of each job's log.

python benchmarks/stages.py results/laptop
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

USAGE = re.compile(r"^(\w+) took ([\d.]+) s, ([\d.]+) s of processor time and (\d+) MB$", re.MULTILINE)


def summarise(run: Path) -> None:
    jobs = defaultdict(list)
    for log in run.glob("logs/**/*.log"):
        for rule, *numbers in USAGE.findall(log.read_text(encoding="utf-8")):
            jobs[rule].append([*map(float, numbers)])
    print("| Rule | Jobs | Processor time (s) | Longest job (s) | Most memory (MB) |\n|---|--:|--:|--:|--:|")
    for rule, rows in sorted(jobs.items(), key=lambda item: -sum(row[1] for row in item[1])):
        seconds, busy, megabytes = zip(*rows, strict=True)
        print(f"| `{rule}` | {len(rows)} | {sum(busy):.1f} | {max(seconds):.1f} | {max(megabytes):.0f} |")


if __name__ == "__main__":
    summarise(Path(sys.argv[1]))
