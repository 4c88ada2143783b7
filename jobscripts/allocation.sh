# shellcheck shell=bash
# Fits the ranks to what Slurm has given the job.
# shellcheck disable=SC2154  # common.sh sets $job, $jobscripts and $asked_tasks.

# Prints a list such as 4(x2),1 with one number on each line.
expand_counts() {
  tr , '\n' <<<"$1" | awk -F '[(x)]+' '{ for (i = 0; i < ($2 ? $2 : 1); i++) print $1 }'
}

# Prints the number of tasks that the job asked for, or nothing if it did not say.
tasks_asked_for() {
  if [[ -n ${SLURM_NTASKS:-} ]]; then
    echo "$SLURM_NTASKS"
  elif [[ -n ${SLURM_NTASKS_PER_NODE:-} ]]; then # Slurm 23.02.0 to 23.02.4 may set only this.
    echo $((SLURM_NTASKS_PER_NODE * SLURM_JOB_NUM_NODES))
  fi
}

# For each line of input, prints the number of GPUs in it. A line is like gpu:a100:2(IDX:0-1),gpu:4,nvme:1.
count_gpus() {
  sed 's/([^)]*)//g' | awk -F , '{
    count = 0
    for (i = 1; i <= NF; i++) if ($i ~ /^gpu:/) { sub(/.*:/, "", $i); count += $i }
    print count
  }'
}

# Prints a line for each of the job's nodes, with its name and the number of GPUs that the job has there.
gpus_by_node() {
  local nodes resources
  scontrol --details show job "$job" | sed -n 's/^ *Nodes=\([^ ]*\) .* GRES=\([^ ]*\).*/\1 \2/p' |
    while read -r nodes resources; do
      scontrol show hostnames "$nodes" | sed "s/\$/ $(count_gpus <<<"$resources")/"
    done
}

job_has_gpus() {
  local description
  description=$(scontrol show job "$job")
  [[ -n ${SLURM_JOB_GPUS:-} ]] || grep -qE '^ *(Tres[A-Za-z]*|(Alloc)?TRES)=[^ ]*gpu' <<<"$description"
}

# Every #SBATCH line that asks for a GPU contradicts some way in which users ask for theirs, so the scripts have
# none. A job that comes without GPUs adds them to its request, which Slurm allows only while it is queued.
requeue_with_gpus() {
  local most tasks_per_node=$(((SLURM_NTASKS + SLURM_JOB_NUM_NODES - 1) / SLURM_JOB_NUM_NODES))
  most=$(sinfo --noheader --partition "$SLURM_JOB_PARTITION" --format %G | count_gpus | sort -n | tail -n 1)
  ((most > 0)) || die "The partition $SLURM_JOB_PARTITION has no GPUs. Submit with --partition and --gpus."
  local gpus=$((tasks_per_node < most ? tasks_per_node : most))
  echo "The job asked for no GPU, so it queues again with --gres=gpu:$gpus. Give that yourself to save the wait."
  trap '' TERM # Requeueing sends this.
  scontrol requeuehold "$job" || die "This cluster does not requeue jobs. Submit again with --gres=gpu:$gpus."
  if ! scontrol update JobId="$job" Gres="gpu:$gpus" TasksPerNode="$tasks_per_node" || ! scontrol release "$job"; then
    scancel "$job"
    die "Slurm refused the change. Submit again with --gres=gpu:$gpus."
  fi
  exit 0
}

# show_ranks_all_gpus COUNT...: lets each rank see all the job's GPUs on its node, given their number on each.
#
# A task that Slurm binds to its own GPU cannot reach its neighbours' cards, which halos from card to card need.
# --gpu-bind=none would not do: with it, Slurm 22.05 leaves CUDA_VISIBLE_DEVICES unset, and where no control
# group hides other jobs' cards, the ranks would take those.
show_ranks_all_gpus() {
  [[ -z ${SLURM_GPU_BIND:-} ]] || return 0
  unset SLURM_GPUS_PER_TASK SLURM_NTASKS_PER_GPU SLURM_TRES_PER_TASK SLURM_GPUS
  [[ ${SLURM_TRES_BIND:-} != *gpu:@(per_task|single):* ]] || unset SLURM_TRES_BIND
  # To Slurm, mpirun's daemon is one task, which would get one task's GPUs for all the ranks of its node.
  [[ $(printf '%s\n' "$@" | uniq) != "$1" ]] || export SLURM_GPUS_PER_NODE=${SLURM_GPUS_PER_NODE:-$1}
}

# place_ranks EACH: starts that many ranks for each of gpu_counts, on gpu_nodes. mpirun reads the placement from
# the environment, and srun needs srun_placement too.
place_ranks() {
  local counts=() hosts=() cpus node rank
  mapfile -t cpus < <(expand_counts "$SLURM_JOB_CPUS_PER_NODE")
  for node in "${!gpu_nodes[@]}"; do
    counts+=($(($1 * gpu_counts[node])))
    for ((rank = 0; rank < counts[node]; rank++)); do hosts+=("${gpu_nodes[node]}"); done
    ((counts[node] * ${SLURM_CPUS_PER_TASK:-1} <= cpus[node])) || export SLURM_OVERCOMMIT=1
  done
  [[ -z ${SLURM_OVERCOMMIT:-} ]] ||
    echo "warning: some ranks share a CPU, which slows them; ask for a task for each GPU with --ntasks-per-node" >&2

  local IFS=,
  if ((${#counts[@]} > 1)) && [[ $(expand_counts "$SLURM_TASKS_PER_NODE" | paste -sd ,) != "${counts[*]}" ]]; then
    srun_placement=(--distribution=arbitrary "--nodelist=${hosts[*]}")
  fi
  export SLURM_TASKS_PER_NODE="${counts[*]}" SLURM_NTASKS=${#hosts[@]} SLURM_NPROCS=${#hosts[@]}
}

# Gives every GPU of the job the same number of ranks, which is one unless the job asked for tasks. Slurm itself
# places tasks by CPUs alone, and may put 8 tasks on two nodes of 4 GPUs as 7 and 1.
spread_ranks_over_gpus() {
  local gpu_nodes=() gpu_counts=() srun_placement=() gpus=0 node count
  while read -r node count; do
    gpu_nodes+=("$node") gpu_counts+=("$count") gpus=$((gpus + count))
  done < <(gpus_by_node)
  ((gpus > 0)) || return 0
  show_ranks_all_gpus "${gpu_counts[@]}"

  local tasks=${asked_tasks:-$gpus}
  ((tasks % gpus == 0)) && [[ -z ${SLURM_NTASKS_PER_NODE:-} ]] || return 0
  place_ranks $((tasks / gpus))
  # The launcher may hold the number of ranks, which was not final when the site's settings were first read.
  # shellcheck source=jobscripts/site.sh
  source "$jobscripts/site.sh"
  [[ ${launcher[0]##*/} != srun ]] || launcher=("${launcher[0]}" "${srun_placement[@]}" "${launcher[@]:1}")
}
