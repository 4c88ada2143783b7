# shellcheck shell=bash
# What the job scripts share: running a case so that it survives the queue's time limit.

jobscripts=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=jobscripts/site.sh
source "$jobscripts/site.sh"

# Address an array task as ARRAY_TASK: the last task's SLURM_JOB_ID is also the id of the whole array.
job=${SLURM_ARRAY_JOB_ID:+${SLURM_ARRAY_JOB_ID}_${SLURM_ARRAY_TASK_ID}}
job=${job:-$SLURM_JOB_ID}

# Some versions of srun do not inherit this from sbatch.
[[ -z ${SLURM_CPUS_PER_TASK:-} ]] || export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK

die() {
  echo "$1" >&2
  exit "${2:-2}"
}

# Prints the time that the job has left as [D-]HH:MM:SS, or nothing if it has no limit.
time_left() {
  local left
  left=$(squeue --noheader --jobs "$job" --format %L)
  case $left in
    *:*:*) echo "$left" ;;
    *:*) echo "00:$left" ;;
  esac
}

# output_folder CASE [FLAG...]: prints the folder that `halocline run` would write to.
output_folder() {
  local case_arguments=("$1")
  while shift && (($# > 0)); do
    case $1 in
      --output) echo "${2:-}" && return ;;
      --output=*) echo "${1#*=}" && return ;;
      --set) case_arguments+=(--set "${2:-}") ;;
      --set=*) case_arguments+=("$1") ;;
    esac
  done
  "$halocline" check "${case_arguments[@]}" --ranks "$SLURM_NTASKS" | sed -n 's/^  output *\(.*\), [^,]*$/\1/p'
}

# steps_in FOLDER: prints the step at which its run last stopped.
steps_in() {
  local steps
  steps=$(sed -n 's/^  "steps": \([0-9]*\),$/\1/p' "$1/summary.json" 2>/dev/null)
  echo "${steps:-0}"
}

# Runs a command and forwards USR1 to it. Bash defers traps while a foreground command runs, so the command
# runs in the background. Each signal interrupts `wait`, which is then repeated.
run_forwarding_signals() {
  local child status signalled=yes
  "$@" &
  child=$!
  trap 'signalled=yes; kill -USR1 "$child" 2>/dev/null' USR1
  trap 'signalled=yes; cancelled=yes' TERM # Slurm sends this one to the ranks itself.
  while [[ $signalled == yes ]]; do
    signalled=no
    wait "$child"
    status=$?
    ((status > 128)) || break
  done
  return "$status"
}

# run_case CASE [FLAG...]: runs or continues the case, and requeues the job if the run is unfinished.
run_case() {
  local folder steps_before left status cancelled=no
  [[ -x $halocline ]] || die "No program at $halocline; build it, or name it in $jobscripts/site.sh."
  folder=$(output_folder "$@") || exit
  steps_before=$(steps_in "$folder")

  # Slurm's time-limit signal (USR1) kills ranks that have not yet installed their handler, so retry once.
  for _ in first second; do
    left=$(time_left)
    run_forwarding_signals "${launcher[@]}" "$halocline" run --resume ${left:+--wall-time "$left"} "$@"
    status=$?
    ((status == 128 + $(kill -l USR1))) || break
  done
  ((status == 75)) || exit "$status"

  [[ $cancelled == no && $(squeue --noheader --jobs "$job" --format %T) == RUNNING ]] ||
    die "The job was ended from outside, so it is not requeued. Submit it again to continue." 75
  (($(steps_in "$folder") > steps_before)) ||
    die "The run got no further than last time, so it is not requeued. Give it more time." 1
  echo "Requeueing job $job."
  scontrol requeue "$job" || die "This cluster does not requeue jobs. Submit it again to continue." 75
}
