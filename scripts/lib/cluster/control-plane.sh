# shellcheck shell=bash
# etcd, the API server, the controllers and the scheduler.

start_control_plane() {
  local secrets=$TEST_CLUSTER/secrets etcd=http://127.0.0.1:2379
  # Memory for CPU.
  local -x GOGC=300
  # On a busy disk, etcd's flushes would stall the whole cluster.
  mount --mkdir -t tmpfs -o mode=700 tmpfs "$TEST_CLUSTER/etcd"
  start_daemon etcd etcd --data-dir "$TEST_CLUSTER/etcd" --logger zap --log-level warn \
    --listen-client-urls "$etcd" --advertise-client-urls "$etcd" \
    --listen-peer-urls http://127.0.0.1:2380 --heartbeat-interval 50 --election-timeout 250
  POLL_SECONDS=0.05 await etcd answers "$etcd/health"

  # conda-forge's etcd is too old for WatchList, under which a watch with no version fails.
  start_daemon kube-apiserver kube-apiserver --etcd-servers "$etcd" \
    --bind-address "$CLUSTER_ADDRESS" --advertise-address "$CLUSTER_ADDRESS" \
    --tls-cert-file "$secrets/server.crt" --tls-private-key-file "$secrets/server.key" \
    --token-auth-file "$secrets/tokens.csv" --authorization-mode Node,RBAC \
    --service-account-issuer https://kubernetes.default.svc \
    --service-account-key-file "$secrets/service-accounts.key" \
    --service-account-signing-key-file "$secrets/service-accounts.key" \
    --kubelet-certificate-authority "$secrets/ca.crt" --kubelet-preferred-address-types InternalIP \
    --kubelet-client-certificate "$secrets/server.crt" --kubelet-client-key "$secrets/server.key" \
    --service-cluster-ip-range "$SERVICE_RANGE" --allow-privileged --profiling=false \
    --feature-gates WatchList=false
  # Clients that start sooner back off, and are ready later.
  await "the API server" kubernetes_has /readyz
  : >"$TEST_CLUSTER/api-ready"

  local client=(--kubeconfig "$secrets/admin.kubeconfig" --leader-elect=false --secure-port 0)
  start_daemon kube-controller-manager kube-controller-manager "${client[@]}" \
    --root-ca-file "$secrets/ca.crt" \
    --service-account-private-key-file "$secrets/service-accounts.key" \
    --node-monitor-period 1s --node-monitor-grace-period 18s --kube-api-qps 200 --kube-api-burst 400 \
    --flex-volume-plugin-dir "$TEST_CLUSTER/volume-plugins" --feature-gates WatchListClient=false
  start_daemon kube-scheduler kube-scheduler "${client[@]}"
  # A pod needs both.
  await "the controllers" kubernetes_has /api/v1/namespaces/default/serviceaccounts/default
  await "the controllers" kubernetes_has /api/v1/namespaces/default/configmaps/kube-root-ca.crt
}
