# shellcheck shell=bash
# Your cluster's settings. Every job script reads this file.
# shellcheck disable=SC2034,SC2154  # common.sh sets $jobscripts and uses the rest.

# The modules that the program was built with.
# module load gcc cuda openmpi hdf5

# The program that was installed with these scripts, or built beside them, or else the one on the path.
halocline=$jobscripts/../../../bin/halocline
[[ $(realpath "$jobscripts") == */share/halocline/jobscripts ]] || halocline=$jobscripts/../build/bin/halocline
[[ -x $halocline ]] || halocline=$(command -v halocline)
halocline=${HALOCLINE:-$halocline}

# srun must speak the protocol of the program's MPI library. `srun --mpi=list` shows those that it has.
case $("$halocline" --version 2>/dev/null | tr '[:upper:]' '[:lower:]') in
  *"cray mpich"*) mpi_plugin=cray_shasta ;;
  *mpich* | *mvapich* | *"intel(r) mpi"*) mpi_plugin=pmi2 ;;
  *) mpi_plugin=pmix ;;
esac

case ${HALOCLINE_LAUNCHER:-srun} in
  srun) launcher=(srun "--mpi=$mpi_plugin" --kill-on-bad-exit=1) ;;
  mpirun) launcher=(mpirun -np "$SLURM_NTASKS" --bind-to none) ;;
  # xargs groups words by their quotes, and expands nothing.
  *) mapfile -t launcher < <(xargs printf '%s\n' <<<"$HALOCLINE_LAUNCHER") ;;
esac
