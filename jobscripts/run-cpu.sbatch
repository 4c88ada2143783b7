#!/usr/bin/env bash
# Runs a case on CPUs, requeueing itself until the run is done. One rank for each socket works well.
#
#   sbatch --nodes=4 --ntasks-per-node=2 --cpus-per-task=32 jobscripts/run-cpu.sbatch CASE [FLAG...]
#
#SBATCH --job-name=halocline
#SBATCH --time=24:00:00
#SBATCH --signal=B:USR1@180
#SBATCH --requeue
#SBATCH --open-mode=append

trap : USR1 # Survive an early time-limit signal; --wall-time still stops the run in time.
# shellcheck source=jobscripts/common.sh
source "${HALOCLINE_JOBSCRIPTS:-$(scontrol show job "$SLURM_JOB_ID" | sed -n '/^ *Command=/{s///;s|/[^/]*\.sbatch.*||p;q}')}/common.sh" || exit

(($# > 0)) || die "usage: sbatch run-cpu.sbatch CASE [FLAG...]"
export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}
run_case "$1" --set compute.backend=cpu "${@:2}"
