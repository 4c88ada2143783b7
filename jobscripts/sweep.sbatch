#!/usr/bin/env bash
# Runs a case on a GPU for each value of one key. Task N of the array takes value N, counted from 0, and
# writes to FOLDER/point_N.
#
#   sbatch --array=0-2 --gpus=1 jobscripts/sweep.sbatch CASE FOLDER constants.D 0.01 0.02 0.05 [-- FLAG...]
#
#SBATCH --job-name=halocline-sweep
#SBATCH --time=24:00:00
#SBATCH --signal=B:USR1@180
#SBATCH --requeue
#SBATCH --open-mode=append

trap : USR1 # Survive an early time-limit signal; --wall-time still stops the run in time.
# shellcheck source=jobscripts/common.sh
source "${HALOCLINE_JOBSCRIPTS:-$(scontrol show job "$SLURM_JOB_ID" | sed -n '/^ *Command=/{s///;s|/[^/]*\.sbatch.*||p;q}')}/common.sh" || exit

[[ $# -ge 4 && -n ${SLURM_ARRAY_TASK_ID:-} ]] ||
  die "usage: sbatch --array=0-LAST sweep.sbatch CASE FOLDER KEY VALUE... [-- FLAG...]"
case_file=$1 folder=$2 key=$3 values=()
shift 3
while (($# > 0)) && [[ $1 != -- ]]; do
  values+=("$1")
  shift
done
((SLURM_ARRAY_TASK_ID < ${#values[@]})) ||
  die "Task $SLURM_ARRAY_TASK_ID has no value; use --array=0-$((${#values[@]} - 1))."

use_gpus
run_case "$case_file" --output "$folder/point_$SLURM_ARRAY_TASK_ID" --set compute.backend=gpu \
  --set "$key=${values[SLURM_ARRAY_TASK_ID]}" "${@:2}"
