# shellcheck shell=bash
# One bridge, with the nodes on it. Each node routes for its own pods.

create_bridge() {
  local node addresses=()
  ip link set lo up
  # Without an address of its own, a bridge takes a port's, which would go with that node.
  ip link add cluster address 02:00:00:00:00:00 up type bridge
  ip address add "$CLUSTER_ADDRESS/24" dev cluster
  # There is nowhere to forward to, but a pod that tries is then told so.
  sysctl --quiet net.ipv4.ip_forward=1
  for node in $(node_names); do
    addresses+=("$(node_address "$node")")
    ip route add "$(pod_range "$node")" via "${addresses[-1]}"
  done
  export_to_commands "TEST_CLUSTER_ADDRESS=$CLUSTER_ADDRESS" "TEST_NODE_ADDRESSES=${addresses[*]}"
}

# Runs in the node's network namespace.
# connect_node NAME BRIDGE_NAMESPACE
connect_node() {
  local other
  # IPv6 would give pods a way to their node that no policy covers.
  sysctl --quiet --ignore net.ipv4.ip_forward=1 net.ipv6.conf.{all,default}.disable_ipv6=1
  ip link set lo up
  # The hardware address survives a restart, as its neighbours expect.
  ip link add eth0 address "02:00:00:00:00:0${1#node-}" type veth peer name "$1" netns "$2"
  nsenter "--net=$2" ip link set "$1" master cluster up
  ip link set eth0 up
  ip address add "$(node_address "$1")/24" dev eth0
  ip route add default via "$CLUSTER_ADDRESS"
  ip route add unreachable "$(pod_range "$1")"
  for other in $(node_names); do
    [[ $other == "$1" ]] || ip route add "$(pod_range "$other")" via "$(node_address "$other")"
  done
}
