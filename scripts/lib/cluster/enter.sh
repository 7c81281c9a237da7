# shellcheck shell=bash
# Runs commands in a cluster. Its folder holds the `pid` of its PID 1, as the machine numbers it,
# and in `ready` the name of its PID namespace.

find_cluster() {
  ((EUID == 0)) || die "This needs root. Run it again as root."
  [[ -n ${TEST_CLUSTER:-} ]] ||
    die "TEST_CLUSTER is not set. Set it to the folder that scripts/cluster run printed."
  if [[ ! -s $TEST_CLUSTER/pid ]] || { ! is_inside && ! is_in_cluster "$(<"$TEST_CLUSTER/pid")"; }; then
    die "No cluster is running in $TEST_CLUSTER. Start one with scripts/cluster run."
  fi
}

is_in_cluster() {
  [[ $(readlink "/proc/$1/ns/pid") == "$(<"$TEST_CLUSTER/ready")" ]]
}

is_inside() {
  is_in_cluster self
}

exec_inside() {
  # nsenter passes no signal on, so its end must tell the command.
  exec nsenter --target "$(<"$TEST_CLUSTER/pid")" --net --mount --pid --ipc \
    setpriv --pdeathsig TERM env --default-signal=INT,QUIT "--chdir=$PWD" "$@"
}

exec_command() {
  # shellcheck source=/dev/null
  source "$TEST_CLUSTER/secrets/environment"
  PATH=$CONDA/bin:$PATH
  exec "$@"
}
