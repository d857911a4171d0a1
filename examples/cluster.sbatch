#!/bin/sh
# Runs cluster.c on four nodes. From the top of a built tree: sbatch examples/cluster.sbatch
#
#SBATCH --job-name=pleiad-cluster
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=00:05:00

# One rank on a node uses all of its cores, and the GPUs that the job has there: ask for those with
# `sbatch --gpus-per-node=N`. Open MPI takes the nodes from Slurm, and by default would bind a rank
# to one core or socket.
#
# A program that calls pld_init, not pld_init_mpi, also needs `-x PLEIAD_CLUSTER=1`.
exec mpirun --bind-to none build/examples/cluster
