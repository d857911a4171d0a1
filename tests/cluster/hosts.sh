#!/usr/bin/env bash
# Runs programs on three hosts over TCP, under mpirun and then under a real Slurm. Each must print
# "ok". The hosts are network namespaces of this script's own, inside a process namespace whose end
# removes them all. It needs root, iproute2, Open MPI, munge and Slurm.
#
#   hosts.sh PROGRAM...     from the top of a tree that is built in build/
set -euo pipefail
isolate=(unshare --net --mount --uts --pid --fork --kill-child --mount-proc)
if [ "${1:-}" != --inside ]; then
    if ! "${isolate[@]}" ip link add trial type veth 2>/dev/null; then
        echo "Skipped: this user may not make network namespaces here"
        exit 0
    fi
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    "${isolate[@]}" "$0" --inside "$work" "$@"
    exit
fi
work=$2
shift 2
hosts=(node1 node2 node3)
export PLEIAD_CLUSTER=1 SLURM_CONF=$work/slurm.conf
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_btl=self,tcp OMPI_MCA_pml=ob1 OMPI_MCA_mpi_yield_when_idle=1

# wait_until COMMAND...: for a minute at most.
wait_until() {
    for _ in $(seq 600); do
        ! "$@" >/dev/null 2>&1 || return 0
        sleep 0.1
    done
    echo "FAIL: never true: $*" >&2
    tail "$work"/*.log >&2
    return 1
}

# The script `on HOST COMMAND` stands in for ssh.
make_hosts() {
    local number=1 host
    hostname head
    printf '127.0.0.1 localhost\n10.77.0.1 head\n' >"$work/hosts"
    mount --bind "$work/hosts" /etc/hosts
    mount -t tmpfs none /sys/fs/cgroup
    ip link set lo up
    ip link add hub type bridge
    ip address add 10.77.0.1/24 dev hub
    ip link set hub up
    cat >"$work/on" <<-END
		#!/bin/sh
		host=\$1
		shift
		export TMPDIR=$work/\$host
		exec nsenter --target "\$(cat "$work/\$host/pid")" --net --uts --ipc --mount --wd=$PWD sh -c "\$*"
	END
    chmod +x "$work/on"
    for host in "${hosts[@]}"; do
        mkdir "$work/$host"
        echo "10.77.0.$((++number)) $host" >>"$work/hosts"
        unshare --net --uts --ipc --mount sh -c "echo \$\$ >$work/$host/pid; exec sleep infinity" &
        wait_until test -s "$work/$host/pid"
        ip link add "to-$host" type veth peer name eth0 netns "$(cat "$work/$host/pid")"
        ip link set "to-$host" master hub up
        "$work/on" "$host" "hostname $host && mount -t tmpfs none /dev/shm && ip link set lo up &&
            ip address add 10.77.0.$number/24 dev eth0 && ip link set eth0 up"
    done
}

all_are_idle() { [ "$(sinfo --noheader --states idle --format %D)" = ${#hosts[@]} ]; }

start_slurm() {
    local host
    cat >"$SLURM_CONF" <<-END
		ClusterName=pleiad
		SlurmctldHost=head
		AuthInfo=socket=$work/munge
		StateSaveLocation=$work/state
		SlurmdSpoolDir=$work/%n/spool
		SlurmctldPidFile=$work/controller.pid
		SlurmdPidFile=$work/%n/slurmd.pid
		SlurmctldLogFile=$work/controller.log
		SlurmdLogFile=$work/%n.log
		TmpFS=$work/%n
		ProctrackType=proctrack/linuxproc
		TaskPlugin=task/none
		SlurmdParameters=config_overrides
		SchedulerParameters=batch_sched_delay=0
		NodeName=node[1-3] CPUs=1
		PartitionName=all Nodes=ALL Default=YES State=UP
	END
    echo CgroupPlugin=cgroup/v1 >"$work/cgroup.conf"
    head -c 128 /dev/urandom >"$work/key"
    munged --force --socket "$work/munge" --key-file "$work/key" --pid-file "$work/munge.pid" \
        --log-file "$work/munge.log" --seed-file "$work/seed"
    slurmctld -c
    for host in "${hosts[@]}"; do "$work/on" "$host" slurmd; done
    wait_until all_are_idle
}

# expect_ok COMMAND...
expect_ok() {
    echo "== $*"
    timeout -k 10 300 "$@" </dev/null | grep -x ok
}

make_hosts
for program; do
    expect_ok "$work/on" node1 mpirun -H node1,node2,node3 --bind-to none \
        --mca plm_rsh_agent "$work/on" --mca plm_rsh_no_tree_spawn 1 "$program"
done
start_slurm
for program; do
    expect_ok srun --nodes=3 --mpi=pmix "$program"
done
echo "== sbatch examples/cluster.sbatch"
timeout -k 10 300 sbatch --wait --nodes=3 --output="$work/job" examples/cluster.sbatch
cat "$work/job"
