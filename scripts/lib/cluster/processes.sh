# shellcheck shell=bash
# Starts the cluster's processes, and waits for them.

WAIT_SECONDS=120

# Keeps the caller's proxies from the cluster, and the signals that a background job ignores from
# its containers.
exec_clean() {
  exec env --ignore-environment --default-signal "PATH=$DAEMON_PATH" "HOME=$TEST_CLUSTER" \
    "TEST_CLUSTER=$TEST_CLUSTER" "$@"
}

# Nothing restarts a daemon. Its end is noted, so that a wait fails at once.
# start_daemon NAME COMMAND...
start_daemon() {
  {
    env --default-signal "${@:2}" || true
    echo "$1" >>"$TEST_CLUSTER/ended"
  } >>"$TEST_CLUSTER/logs/$1.log" 2>&1 </dev/null &
}

# await WHAT COMMAND...
await() {
  local deadline=$((SECONDS + WAIT_SECONDS))
  until "${@:2}"; do
    [[ ! -s $TEST_CLUSTER/ended ]] ||
      die "$(head -n 1 "$TEST_CLUSTER/ended") ended during the wait for $1. See its log."
    ((SECONDS < deadline)) || die "Gave up waiting for $1 after $WAIT_SECONDS seconds."
    sleep "${POLL_SECONDS:-0.2}"
  done
}

# await_jobs PID...
await_jobs() {
  local job
  for job in "$@"; do
    wait "$job" || exit
  done
}

# Ends a PID namespace through its `unshare`, which outlives all that is in it.
end_namespace() {
  # It may not have forked yet.
  pkill -KILL --parent "$1" || kill -KILL "$1" 2>/dev/null || true
  local deadline=$((SECONDS + WAIT_SECONDS))
  while kill -0 "$1" 2>/dev/null; do
    ((SECONDS < deadline)) || return 1
    sleep 0.05
  done
}

http() {
  curl --disable --silent --fail --noproxy '*' --connect-timeout 2 "$@"
}

answers() {
  http --max-time 10 --output /dev/null "$@"
}
