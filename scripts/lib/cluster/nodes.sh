# shellcheck shell=bash
# Nodes, from outside. A running node's folder holds the `pid` of its `unshare`.

# Returns when the node has ended. Unless kill_node did that, it is a failure.
run_node() {
  local folder=$TEST_CLUSTER/nodes/$1
  (
    join_cgroup "$1"
    echo "$BASHPID" >"$folder/pid"
    exec_clean setsid unshare --net --mount --pid --uts --ipc --cgroup --mount-proc --kill-child \
      "$PARTS/node-init" "$1"
  ) >>"$TEST_CLUSTER/logs/$1.log" 2>&1 </dev/null 8</proc/self/ns/net &
  wait $! || true
  ! is_node_running "$1" || echo "$1" >>"$TEST_CLUSTER/ended"
}

# boot_node NAME returns when pods can run there.
boot_node() {
  local since
  since=$(date --utc +%FT%TZ)
  # Detached, since it outlives the command that asked for it.
  (run_node "$1" &) >/dev/null 2>&1 </dev/null
  await "$1" test -f "$TEST_CLUSTER/nodes/$1/booted"
  await "$1" is_node_ready "$1" "$since"
}

# A node that died a moment ago still counts as ready, so the report must be a new one.
# is_node_ready NAME SINCE
is_node_ready() {
  local node
  node=$(kubernetes_api "/api/v1/nodes/$1" --max-time 10) &&
    [[ $node == *KubeletReady* && ! $node =~ node.kubernetes.io/(not-ready|unreachable) ]] &&
    jq --exit-status --arg since "$2" '.status.conditions[] | select(.type == "Ready")
      | .status == "True" and .lastHeartbeatTime >= $since' <<<"$node" >/dev/null
}

is_node_running() {
  [[ -f $TEST_CLUSTER/nodes/$1/pid ]]
}

check_node_name() {
  [[ $1 == node-[1-9] && -d $TEST_CLUSTER/nodes/$1 ]] ||
    die "There is no node '$1'. There are: $(node_names | xargs)."
}

restart_node() {
  check_node_name "$1"
  if is_node_running "$1"; then
    await "$1" is_node_ready "$1" ''
  else
    boot_node "$1"
  fi
}

kill_node() {
  local folder=$TEST_CLUSTER/nodes/$1 pid
  check_node_name "$1"
  is_node_running "$1" || return 0
  pid=$(<"$folder/pid")
  rm -f "$folder"/{pid,booted}
  # The link goes first, or the kernel would close each connection in good order.
  ip link delete "$1" || true
  end_namespace "$pid" || die "The processes of $1 did not end."
  rm -f "$folder"/containerd.sock*
  [[ ! -f $TEST_CLUSTER/ended ]] || sed -i "/^$1/d" "$TEST_CLUSTER/ended"
  remove_cgroups "$1" || die "The cgroups of $1 could not be removed."
}

import_images() {
  local node imports=()
  [[ -f $1 ]] || die "$1 is not a file. Name an OCI or Docker archive."
  for node in $(node_names); do
    if is_node_running "$node"; then
      import_into_node "$node" "$1" &
      imports+=($!)
    else
      say "$node is down, and does not get $1."
    fi
  done
  await_jobs "${imports[@]}"
}

# import_into_node NAME FILE
import_into_node() {
  "$DEBIAN/usr/bin/ctr" --address "$TEST_CLUSTER/nodes/$1/containerd.sock" --namespace k8s.io \
    images import - <"$2" >/dev/null || die "$1 could not import $2."
}
