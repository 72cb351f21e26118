#!/usr/bin/env bash
# Runs the demo through the one-node SLURM of with_slurm.sh, and compares its tables with a local run's.
# Usage: scripts/demo_on_slurm.sh [the results/demo of a local run; by default one is made]
set -euo pipefail

scripts=$(cd "$(dirname "$0")" && pwd)
PATH=$PATH:$scripts/../.venv/bin
work=$(mktemp -d)
mkdir "$work"/{local,cluster}
expected=$(realpath --canonicalize-missing "${1:-$work/local/results/demo}")

cd "$work/cluster"
"$scripts/with_slurm.sh" vidcap run --preset demo --quiet rules
if [ $# -eq 0 ]; then
    (cd "$work/local" && vidcap run --preset demo --quiet rules)
fi
for tables in "$expected"/*/tables; do
    diff --recursive "$tables" "results/demo/${tables#"$expected"/}"
done
echo "SLURM made the same tables as the local run, in $PWD."
