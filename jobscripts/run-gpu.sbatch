#!/usr/bin/env bash
# Runs a case with one rank for each GPU, requeueing itself until the run is done.
#
#   sbatch --gpus=1 jobscripts/run-gpu.sbatch CASE [FLAG...]
#   sbatch --nodes=8 --ntasks-per-node=4 --gpus-per-node=4 jobscripts/run-gpu.sbatch CASE
#
#SBATCH --job-name=halocline
#SBATCH --time=24:00:00
#SBATCH --signal=B:USR1@180
#SBATCH --requeue
#SBATCH --open-mode=append

trap : USR1 # Survive an early time-limit signal; --wall-time still stops the run in time.
# shellcheck source=jobscripts/common.sh
source "${HALOCLINE_JOBSCRIPTS:-$(scontrol show job "$SLURM_JOB_ID" | sed -n '/^ *Command=/{s///;s|/[^/]*\.sbatch.*||p;q}')}/common.sh" || exit

(($# > 0)) || die "usage: sbatch run-gpu.sbatch CASE [FLAG...]"
use_gpus
run_case "$1" --set compute.backend=gpu "${@:2}"
