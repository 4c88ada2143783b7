#!/usr/bin/env bash
# Checks that every GPU of an allocation computes correctly and at full speed.
#
#   sbatch --nodes=8 --ntasks-per-node=4 --gpus-per-node=4 jobscripts/verify.sbatch [NAME...] [FLAG...]
#
#SBATCH --job-name=halocline-verify
#SBATCH --time=00:10:00
#SBATCH --requeue

# shellcheck source=jobscripts/common.sh
source "${HALOCLINE_JOBSCRIPTS:-$(scontrol show job "$SLURM_JOB_ID" | sed -n '/^ *Command=/{s///;s|/[^/]*\.sbatch.*||p;q}')}/common.sh" || exit

use_gpus
"${launcher[@]}" "$halocline" verify --backend gpu "$@"
