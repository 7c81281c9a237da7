# shellcheck shell=bash
# shellcheck disable=SC2034 # For the other parts.
# Where things are: programs, addresses, and the state folder, which $TEST_CLUSTER names.

PARTS=$ROOT/scripts/lib/cluster
CACHE=/var/cache/cubby/cluster
CONDA=$CACHE/conda
DEBIAN=$CACHE/debian
PAUSE_ARCHIVE=$CACHE/pause.tar
PAUSE_IMAGE=cubby.test/pause:1
DAEMON_PATH=$CONDA/bin:$DEBIAN/usr/bin:/usr/sbin:/usr/bin:/sbin:/bin:/usr/local/sbin:/usr/local/bin

STATE_PREFIX=/var/tmp/cubby-cluster

# These exist only in the cluster's namespaces, so they cannot clash with the machine's.
BRIDGE_PREFIX=10.200.0
CLUSTER_ADDRESS=$BRIDGE_PREFIX.1
SERVICE_RANGE=10.96.0.0/16
API_SERVICE_ADDRESS=10.96.0.1
API_URL=https://$CLUSTER_ADDRESS:6443
MAX_NODES=9
MAX_MIRRORS=100

node_address() {
  echo "$BRIDGE_PREFIX.1${1#node-}"
}

pod_range() {
  echo "10.244.${1#node-}.0/24"
}

node_names() {
  local folder
  for folder in "$TEST_CLUSTER"/nodes/*; do
    echo "${folder##*/}"
  done
}

# export_to_commands NAME=VALUE...
export_to_commands() {
  printf 'export %q\n' "$@" >>"$TEST_CLUSTER/secrets/environment"
}
