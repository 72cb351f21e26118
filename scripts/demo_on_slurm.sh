#!/usr/bin/env bash
# Runs the demo through a real one-node SLURM on loopback, and compares its tables with a local run's.
# For root on a spare machine or container, after: apt-get install slurmctld slurmd slurm-client munge
# Usage: scripts/demo_on_slurm.sh [the results/demo of a local run; by default one is made]
set -euo pipefail

# The executor's job step drops SLURM_CONF, so the file must be in its usual place.
conf=/etc/slurm/slurm.conf
if [ -e "$conf" ]; then
    echo "$conf exists, and this script must not touch a real cluster. Use: vidcap run --preset demo --slurm" >&2
    exit 1
fi
PATH=$PATH:$(cd "$(dirname "$0")/.." && pwd)/.venv/bin
work=$(mktemp -d)
chmod 755 "$work"
mkdir -p "$work"/{state,spool,local,cluster} "$(dirname "$conf")"

if [ $# -eq 0 ]; then
    (cd "$work/local" && vidcap run --preset demo --quiet rules)
fi
expected=$(realpath "${1:-$work/local/results/demo}")

stop() {
    scancel --user root 2>/dev/null || true
    jobs -p | xargs --no-run-if-empty kill
    rm -f "$conf"
}
trap stop EXIT
node=$(hostname -s)
cat >"$conf" <<END
ClusterName=demo
SlurmctldHost=$node(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MinJobAge=3600
SlurmdParameters=config_overrides
NodeName=$node NodeAddr=127.0.0.1 CPUs=8 RealMemory=200000
PartitionName=all Nodes=$node Default=YES State=UP
END
mungekey --create --keyfile "$work/munge.key"
munged --foreground --force --key-file "$work/munge.key" --socket "$work/munge.socket" \
    --pid-file "$work/munged.pid" --seed-file "$work/munged.seed" &>"$work/munged.log" &
sleep 1
slurmctld -D &>"$work/slurmctld.log" &
slurmd -D &>"$work/slurmd.log" &
timeout 60 bash -c 'until sinfo --noheader --format %T | grep -qx idle; do sleep 1; done'

cd "$work/cluster"
# Without accounting there is no sacct, so it asks squeue.
vidcap run --preset demo --slurm --quiet rules --retries 0 --slurm-no-account --slurm-status-command squeue \
    --slurm-init-seconds-before-status-checks 3 --seconds-between-status-checks 2

for tables in "$expected"/*/tables; do
    diff --recursive "$tables" "results/demo/${tables#"$expected"/}"
done
echo "$(squeue --noheader --states all | wc -l) SLURM jobs made the same tables as the local run, in $PWD."
