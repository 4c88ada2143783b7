#!/usr/bin/env bash
# One job of a scaling study. `halocline scale --slurm` submits it, to run in a folder of the study:
#
#   point FOLDER...   runs the case at one rank count, once into each folder
#   calibrate         measures the compute and halo costs for the scaling model
#   report            builds the tables
#
#SBATCH --job-name=halocline-scale
#SBATCH --time=01:00:00
#SBATCH --output=log.txt
#SBATCH --open-mode=append
set -uo pipefail

# sbatch runs a copy of this script, so ask Slurm where the original is. Some Slurm versions print the
# script's arguments after its path.
original=$(scontrol show job "$SLURM_JOB_ID" | sed -n 's/^ *Command=//p' | sed -n 1p)
# shellcheck source=jobscripts/common.sh
source "$(dirname "${original%%.sbatch*}")/common.sh" || exit

export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}
case ${1:-} in
  point)
    for folder in "${@:2}"; do
      "${launcher[@]}" "$halocline" run case.yaml --output "$folder" --overwrite --warm-up || exit
    done
    ;;
  calibrate) "${launcher[@]}" "$halocline" scale calibrate .. ;;
  report) "$halocline" scale report . ;;
  *) die "Submit this script through 'halocline scale --slurm'." ;;
esac
