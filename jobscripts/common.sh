# shellcheck shell=bash
# What the job scripts share: starting the ranks, and running a case so that it survives the queue's time limit.
#
# sbatch runs a copy of a script, so each script asks Slurm where its original is, and finds this file beside
# that. Some versions of Slurm print the script's arguments after its path.
set -uo pipefail

jobscripts=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=jobscripts/allocation.sh
source "$jobscripts/allocation.sh"

# Address an array task as ARRAY_TASK: the last task's SLURM_JOB_ID is also the id of the whole array.
job=${SLURM_ARRAY_JOB_ID:+${SLURM_ARRAY_JOB_ID}_${SLURM_ARRAY_TASK_ID}}
job=${job:-$SLURM_JOB_ID}

# Some versions of srun do not inherit this from sbatch.
[[ -z ${SLURM_CPUS_PER_TASK:-} ]] || export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK

asked_tasks=$(tasks_asked_for)
export SLURM_NTASKS=${asked_tasks:-$SLURM_JOB_NUM_NODES}
# shellcheck source=jobscripts/site.sh
source "$jobscripts/site.sh"

die() {
  echo "$1" >&2
  exit "${2:-2}"
}

# Makes sure that the job has GPUs, and that its ranks are spread evenly over them.
use_gpus() {
  job_has_gpus || requeue_with_gpus
  spread_ranks_over_gpus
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
  "$halocline" check "${case_arguments[@]}" --resume --ranks "$SLURM_NTASKS" |
    sed -n 's/^  output *\(.*\), [^,]*$/\1/p'
}

# summary_of FOLDER: prints its summary.json, if it has one.
summary_of() { cat -- "$1/summary.json" 2>/dev/null; }

# value_in SUMMARY KEY: prints a top-level number or word.
value_in() { sed -n "s/^  \"$2\": \"\{0,1\}\([a-z0-9]*\)\"\{0,1\},\$/\1/p" <<<"$1"; }

# exit_code_of SUMMARY DEFAULT: prints the exit code of the ranks that wrote the summary.
exit_code_of() {
  case $(value_in "$1" status) in
    done) echo 0 ;;
    failed) echo 1 ;;
    diverged) echo 3 ;;
    interrupted) echo 75 ;;
    *) echo "$2" ;;
  esac
}

# Lustre writes a file of one stripe through one server, however many nodes send to it.
warn_of_one_stripe() {
  local folder=$1
  ((SLURM_JOB_NUM_NODES > 1)) || return 0
  until [[ -d $folder ]]; do folder=$(dirname -- "$folder"); done
  [[ $(lfs getstripe -d "$folder" 2>/dev/null) =~ ^stripe_count:\ +1\  ]] || return 0
  printf 'warning: new files in %q get one stripe, which slows large snapshots; try: lfs setstripe -c 8 %q\n' \
    "$folder" "$folder" >&2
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
  local folder before after left status cancelled=no
  [[ -x $halocline ]] || die "No program at $halocline; build it, or name it in $jobscripts/site.sh."
  folder=$(output_folder "$@") || exit
  warn_of_one_stripe "$folder"
  before=$(summary_of "$folder")

  # Slurm's time-limit signal (USR1) kills ranks that have not yet installed their handler, so retry once.
  for _ in first second; do
    left=$(time_left)
    run_forwarding_signals "${launcher[@]}" "$halocline" run --resume ${left:+--wall-time "$left"} "$@"
    status=$?
    # A launcher may kill ranks that are already exiting, and then reports that. The summary knows better, if
    # this start wrote it. It holds the run's timings, so no two starts write the same one.
    after=$(summary_of "$folder")
    [[ $after == "$before" ]] || status=$(exit_code_of "$after" "$status")
    ((status == 128 + $(kill -l USR1))) || break
  done
  ((status == 75)) || exit "$status"

  [[ $cancelled == no && $(squeue --noheader --jobs "$job" --format %T) == RUNNING ]] ||
    die "The job was ended from outside, so it is not requeued. Submit it again to continue." 75
  (($(value_in "$after" steps) + 0 > $(value_in "$before" steps) + 0)) ||
    die "The run got no further than last time, so it is not requeued. Give it more time." 1
  echo "Requeueing job $job."
  scontrol requeue "$job" || die "This cluster does not requeue jobs. Submit it again to continue." 75
}
