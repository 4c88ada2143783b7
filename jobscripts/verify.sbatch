#!/usr/bin/env bash
# Checks that every GPU of an allocation computes correctly and at full speed.
#
#   sbatch --nodes=8 --ntasks-per-node=4 --gpus-per-node=4 jobscripts/verify.sbatch [NAME...] [FLAG...]
#
#SBATCH --job-name=halocline-verify
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=1
#SBATCH --time=00:10:00
set -uo pipefail

# sbatch runs a copy of this script, so ask Slurm where the original is. Some Slurm versions print the
# script's arguments after its path.
original=$(scontrol show job "$SLURM_JOB_ID" | sed -n 's/^ *Command=//p' | sed -n 1p)
# shellcheck source=jobscripts/common.sh
source "${HALOCLINE_JOBSCRIPTS:-$(dirname "${original%%.sbatch*}")}/common.sh" || exit

"${launcher[@]}" "$halocline" verify --backend gpu "$@"
