# shellcheck shell=bash
# The cluster's cgroup in each hierarchy. $TEST_CLUSTER/cgroups lists them as CONTROLLERS FOLDER,
# with "unified" for version 2.

has_unified_cgroups() {
  [[ -f /sys/fs/cgroup/cgroup.controllers ]]
}

# Prints CONTROLLERS FOLDER for each cgroup under which the cluster's goes.
parent_cgroups() {
  local controllers path
  while IFS=: read -r _ controllers path; do
    if has_unified_cgroups; then
      [[ -z $controllers ]] || continue
      # A cgroup that holds processes, as the caller's does, cannot pass controllers on.
      path=$(dirname "$path")
      echo "unified /sys/fs/cgroup${path%/}"
    elif [[ -n $controllers && -d /sys/fs/cgroup/${controllers#name=} ]]; then
      echo "$controllers /sys/fs/cgroup/${controllers#name=}${path%/}"
    fi
  done </proc/self/cgroup
}

create_cluster_cgroups() {
  local controllers folder
  parent_cgroups | sed "s|\$|/${TEST_CLUSTER##*/}|" >"$TEST_CLUSTER/cgroups"
  while read -r controllers folder; do
    create_cgroup "$folder"
    [[ $controllers != unified ]] || delegate_controllers "$folder"
  done <"$TEST_CLUSTER/cgroups"
}

create_cgroup() {
  [[ -d $1 ]] || mkdir "$1"
  # In version 1, a new cpuset is empty and takes no process.
  if [[ -f $1/cpuset.effective_cpus ]]; then
    printf '%s\n' "$(<"$1/../cpuset.cpus")" >"$1/cpuset.cpus"
    printf '%s\n' "$(<"$1/../cpuset.mems")" >"$1/cpuset.mems"
  fi
}

delegate_controllers() {
  sed -E 's/[^ ]+/+&/g' "$1/cgroup.controllers" >"$1/cgroup.subtree_control"
}

# Moves this shell into a child of the cluster's cgroup.
join_cgroup() {
  local folder
  while read -r _ folder; do
    create_cgroup "$folder/$1"
    echo 0 >"$folder/$1/cgroup.procs"
  done <"$TEST_CLUSTER/cgroups"
}

# In a node's cgroup namespace, shows the node's cgroup as the root, so that pods nest under it.
mount_node_cgroups() {
  local controllers folder
  mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
  while read -r controllers _; do
    folder=/sys/fs/cgroup/${controllers#name=}
    if [[ $controllers == unified ]]; then
      folder=/sys/fs/cgroup
      mount -t cgroup2 cgroup2 "$folder"
    else
      mount --mkdir -t cgroup -o "$controllers" cgroup "$folder"
    fi
    if [[ $controllers == *,* ]]; then
      tr , '\n' <<<"$controllers" | xargs -I{} ln -s "$controllers" /sys/fs/cgroup/{}
    fi
    # Apart from the pods, the node's daemons keep their share of a busy CPU.
    create_cgroup "$folder/system"
    echo 0 >"$folder/system/cgroup.procs"
  done <"$TEST_CLUSTER/cgroups"
  if has_unified_cgroups; then
    delegate_controllers /sys/fs/cgroup
  fi
}

# remove_cgroups [CHILD]
remove_cgroups() {
  local folder deadline=$((SECONDS + 10))
  [[ -f $TEST_CLUSTER/cgroups ]] || return 0
  while read -r _ folder; do
    folder+=${1:+/$1}
    # A cgroup stays busy for a moment after its last process has ended.
    until [[ ! -d $folder ]] || find "$folder" -depth -type d -delete 2>/dev/null; do
      ((SECONDS < deadline)) || return 1
      sleep 0.05
    done
  done <"$TEST_CLUSTER/cgroups"
}
