#!/usr/bin/env bash
# Runs a case with one rank for each GPU, requeueing itself until the run is done.
#
#   sbatch jobscripts/run-gpu.sbatch CASE [FLAG...]
#   sbatch --nodes=8 --ntasks-per-node=4 --gpus-per-node=4 jobscripts/run-gpu.sbatch CASE
#
#SBATCH --job-name=halocline
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=1
#SBATCH --time=24:00:00
#SBATCH --signal=B:USR1@180
#SBATCH --requeue
#SBATCH --open-mode=append
set -uo pipefail
trap : USR1 # Survive an early time-limit signal; --wall-time still stops the run in time.

# sbatch runs a copy of this script, so ask Slurm where the original is. Some Slurm versions print the
# script's arguments after its path.
original=$(scontrol show job "$SLURM_JOB_ID" | sed -n 's/^ *Command=//p' | sed -n 1p)
# shellcheck source=jobscripts/common.sh
source "${HALOCLINE_JOBSCRIPTS:-$(dirname "${original%%.sbatch*}")}/common.sh" || exit

(($# > 0)) || die "usage: sbatch run-gpu.sbatch CASE [FLAG...]"
run_case "$1" --set compute.backend=gpu "${@:2}"
