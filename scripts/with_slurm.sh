#!/usr/bin/env bash
# Starts a real one-node SLURM on loopback, runs a command with the options that submit to it, and stops it.
# For root on a spare machine or container, after: apt-get install slurmctld slurmd slurm-client munge
# Usage: scripts/with_slurm.sh vidcap run --preset demo
set -euo pipefail

# The executor's job step drops SLURM_CONF, so the file must be in its usual place.
conf=/etc/slurm/slurm.conf
if [ -e "$conf" ]; then
    echo "$conf exists, and this script must not touch a real cluster. Use the command alone, with --slurm." >&2
    exit 1
fi
work=$(mktemp -d)
chmod 755 "$work"
mkdir -p "$work"/{state,spool} "$(dirname "$conf")"

stop() {
    scancel --user root 2>/dev/null || true
    jobs -p | xargs --no-run-if-empty kill 2>/dev/null || true
    wait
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
MinJobAge=86400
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

# Without accounting there is no sacct, so it asks squeue.
"$@" --slurm --retries 0 --slurm-no-account --slurm-status-command squeue \
    --slurm-init-seconds-before-status-checks 3 --seconds-between-status-checks 2
echo "SLURM ran $(squeue --noheader --states all | wc -l) submissions. Its logs are in $work."
