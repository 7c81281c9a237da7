# shellcheck shell=bash
# The settings of a node's daemons.

write_node_settings() {
  local folder=$TEST_CLUSTER/nodes/$1
  mkdir -p "$folder/cni"
  cp "$PARTS/report-address" "$folder/cni"
  ln -sf "$DEBIAN"/usr/lib/cni/{ptp,host-local,loopback} "$folder/cni"
  containerd_settings "$folder" >"$folder/containerd.toml"
  pod_network_settings "$1" >"$folder/cni/pods.conflist"
  kubelet_settings "$folder" >"$folder/kubelet.yaml"
  kube_proxy_settings >"$folder/kube-proxy.yaml"
}

containerd_settings() {
  cat <<END
version = 2
disabled_plugins = [
  "io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs",
  "io.containerd.snapshotter.v1.btrfs", "io.containerd.snapshotter.v1.devmapper",
  "io.containerd.snapshotter.v1.zfs",
]
[grpc]
address = "$1/containerd.sock"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$PAUSE_IMAGE"
# Root may lack the right to lower a score.
restrict_oom_score_adj = true
disable_hugetlb_controller = true
disable_apparmor = true
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "$1/cni"
conf_dir = "$1/cni"
END
}

# With ptp, even two pods of one node talk through its routing, where the policies are.
pod_network_settings() {
  cat <<END
{"cniVersion": "0.4.0", "name": "pods", "plugins": [
  {"type": "ptp", "ipam": {"type": "host-local", "dataDir": "/run/cni-addresses",
    "subnet": "$(pod_range "$1")", "routes": [{"dst": "0.0.0.0/0"}]}},
  {"type": "report-address"}
]}
END
}

kubelet_settings() {
  cat <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://$1/containerd.sock
tlsCertFile: $TEST_CLUSTER/secrets/server.crt
tlsPrivateKeyFile: $TEST_CLUSTER/secrets/server.key
authentication:
  anonymous: {enabled: false}
  webhook: {enabled: false}
  x509: {clientCAFile: $TEST_CLUSTER/secrets/ca.crt}
authorization: {mode: AlwaysAllow}
maxPods: 250
resolvConf: ""
volumePluginDir: /var/lib/kubelet/volume-plugins
cgroupDriver: cgroupfs
cgroupsPerQOS: false
# With no cgroup for each pod, the kubelet can crash in the code that resizes one.
featureGates: {InPlacePodVerticalScaling: false}
enforceNodeAllocatable: []
failSwapOn: false
makeIPTablesUtilChains: false
# Root may lack the right to lower a score.
oomScoreAdj: 0
# The disk is the machine's, and how full it is must not decide a test.
evictionHard: {nodefs.available: "0%", imagefs.available: "0%"}
imageGCHighThresholdPercent: 100
# How soon a full emptyDir is seen.
volumeStatsAggPeriod: 10s
# It is renewed four times as often, well within the controller's grace period.
nodeLeaseDurationSeconds: 12
# Tests start many pods at once.
registryPullQPS: 0
serializeImagePulls: false
END
}

kube_proxy_settings() {
  cat <<END
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
clientConnection: {kubeconfig: $TEST_CLUSTER/secrets/admin.kubeconfig}
mode: iptables
iptables: {localhostNodePorts: true, minSyncPeriod: 100ms}
oomScoreAdj: 0
# Zero leaves the machine's settings alone.
conntrack: {maxPerCore: 0, min: 0, tcpEstablishedTimeout: 0s, tcpCloseWaitTimeout: 0s}
END
}
