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

# shellcheck source=jobscripts/common.sh
source "${HALOCLINE_JOBSCRIPTS:-$(scontrol show job "$SLURM_JOB_ID" | sed -n '/^ *Command=/{s///;s|/[^/]*\.sbatch.*||p;q}')}/common.sh" || exit

spread_ranks_over_gpus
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
