# shellcheck shell=bash
# Your cluster's settings. Every job script reads this file.
# shellcheck disable=SC2034,SC2154  # common.sh sets $jobscripts and uses the rest.

# The modules that the program was built with.
# module load gcc cuda openmpi hdf5

halocline=${HALOCLINE:-$jobscripts/../build/bin/halocline}

case ${HALOCLINE_LAUNCHER:-srun} in
  srun) launcher=(srun --mpi=pmix --kill-on-bad-exit=1) ;;
  mpirun) launcher=(mpirun -np "$SLURM_NTASKS" --bind-to none) ;;
  *) read -ra launcher <<<"$HALOCLINE_LAUNCHER" ;;
esac
