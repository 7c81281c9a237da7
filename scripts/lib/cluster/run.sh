# shellcheck shell=bash
# A cluster's life, from the machine's side.

COMMAND_GRACE_SECONDS=10

run_cluster() {
  local nodes=2 mirrors=()
  while [[ ${1:-} != -- ]]; do
    (($# >= 2)) || usage
    case $1 in
      --nodes) nodes=$2 ;;
      --mirrors) read -r -d '' -a mirrors <<<"$2" || true ;;
      *) usage ;;
    esac
    shift 2
  done
  (($# >= 2)) || usage
  [[ $nodes == [1-$MAX_NODES] ]] || die "--nodes takes 1 to $MAX_NODES, and got '$nodes'."
  check_mirrors "${mirrors[@]}"
  install_cluster
  remove_abandoned_clusters

  TEST_CLUSTER=$(mktemp -d "$STATE_PREFIX.XXXXXX")
  export TEST_CLUSTER
  trap finish EXIT
  trap 'exit 129' HUP
  trap 'exit 130' INT
  trap 'exit 143' TERM
  # Held for as long as this script lives.
  exec 9<"$TEST_CLUSTER"
  flock 9
  create_state "$nodes" "${mirrors[@]}"
  create_cluster_cgroups
  start_cluster

  # In the background, since a trap waits for a command in the foreground.
  exec_inside "$ROOT/scripts/cluster" enter "${@:2}" <&0 9<&- &
  COMMAND_PID=$!
  local status=0
  wait "$COMMAND_PID" || status=$?
  COMMAND_PID=
  exit "$status"
}

# create_state NODES MIRROR...
create_state() {
  local number
  # PostgreSQL's user must get through to its folder.
  chmod 711 "$TEST_CLUSTER"
  mkdir -m 700 "$TEST_CLUSTER"/{logs,nodes,secrets}
  for ((number = 1; number <= $1; number++)); do
    mkdir "$TEST_CLUSTER/nodes/node-$number"
  done
  printf '%s\n' "${@:2}" | sed '/^$/d' | sort --unique >"$TEST_CLUSTER/mirrors"
}

start_cluster() {
  local started=$SECONDS
  # If this script is killed, the kernel kills unshare, and with that PID 1 and all the rest.
  exec_clean setsid setpriv --pdeathsig KILL unshare --mount --pid --ipc --mount-proc --kill-child \
    "$PARTS/init" >"$TEST_CLUSTER/logs/init.log" 2>&1 </dev/null 9<&- &
  CLUSTER_PID=$!
  # Each wait in there has a bound.
  until [[ -s $TEST_CLUSTER/ready ]]; do
    if ! kill -0 "$CLUSTER_PID" 2>/dev/null; then
      CLUSTER_PID=
      cat "$TEST_CLUSTER/logs/init.log" >&2
      die "The cluster did not start."
    fi
    sleep 0.1
  done
  pgrep --parent "$CLUSTER_PID" >"$TEST_CLUSTER/pid"
  say "The cluster is ready after $((SECONDS - started)) s: TEST_CLUSTER=$TEST_CLUSTER"
}

finish() {
  local status=$? clean=true
  trap '' HUP INT TERM PIPE
  set +e
  stop_command
  [[ ! -s $TEST_CLUSTER/ended ]] || say "These ended by themselves: $(xargs <"$TEST_CLUSTER/ended")"
  # bash would report that it was killed.
  [[ -z ${CLUSTER_PID:-} ]] || end_namespace "$CLUSTER_PID" 2>/dev/null || {
    say "Processes of the cluster are left, under process $CLUSTER_PID."
    clean=false
  }
  if ((status != 0)) || ! $clean; then
    keep_logs
  fi
  $clean && remove_state || status=$((status == 0 ? 1 : status))
  exit "$status"
}

# Lets an interrupted command clean up what it made outside the cluster.
stop_command() {
  local deadline=$((SECONDS + COMMAND_GRACE_SECONDS))
  [[ -n ${COMMAND_PID:-} ]] || return 0
  pkill -TERM --parent "$COMMAND_PID"
  while kill -0 "$COMMAND_PID" 2>/dev/null && ((SECONDS < deadline)); do
    sleep 0.1
  done
}

keep_logs() {
  local kept=$ROOT/target/cluster-logs/${TEST_CLUSTER##*.} node
  as_caller mkdir -p "$kept"
  cp -r "$TEST_CLUSTER/logs/." "$kept"
  for node in $(node_names); do
    cp -r "$TEST_CLUSTER/nodes/$node/log/pods" "$kept/$node-pods" 2>/dev/null
  done
  chown -hR --reference "${kept%/*}" "$kept"
  say "The cluster's logs are in $kept"
}

# Fails if anything is left. A cgroup that could be removed held no process.
remove_state() {
  if ! remove_cgroups; then
    say "Cgroups are left, of those in $TEST_CLUSTER/cgroups."
  elif grep -F "$TEST_CLUSTER" /proc/self/mounts >&2; then
    say "The mounts above are left."
  elif ! rm -rf --one-file-system "$TEST_CLUSTER"; then
    say "$TEST_CLUSTER is left."
  else
    return 0
  fi
  return 1
}

# A script that was killed leaves its folder and its empty cgroups.
remove_abandoned_clusters() {
  local TEST_CLUSTER
  for TEST_CLUSTER in "$STATE_PREFIX".*; do
    [[ -O $TEST_CLUSTER && ! -L $TEST_CLUSTER && -f $TEST_CLUSTER/cgroups ]] || continue
    { flock --nonblock 9 && remove_state; } 9<"$TEST_CLUSTER" || true
  done
}
