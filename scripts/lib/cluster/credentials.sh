# shellcheck shell=bash
# Keys and tokens that last as long as the cluster.

random_secret() {
  openssl rand -hex 16
}

create_credentials() (
  cd "$TEST_CLUSTER/secrets" || exit
  new_certificate ca -addext keyUsage=keyCertSign
  names=IP:$CLUSTER_ADDRESS,IP:$API_SERVICE_ADDRESS,DNS:kubernetes.default.svc
  for node in $(node_names); do
    names+=,IP:$(node_address "$node")
  done
  # The API server and the kubelets share it, as servers and as a client.
  new_certificate server -CA ca.crt -CAkey ca.key -addext "subjectAltName=$names" \
    -addext basicConstraints=CA:FALSE -addext extendedKeyUsage=serverAuth,clientAuth
  openssl ecparam -name prime256v1 -genkey -noout -out service-accounts.key

  add_user admin admin system:masters
  for node in $(node_names); do
    add_user "$node" "system:node:$node" system:nodes
  done
  export_to_commands "KUBECONFIG=$PWD/admin.kubeconfig" "KUBECACHEDIR=$TEST_CLUSTER/kubectl"
)

# new_certificate NAME OPENSSL_ARGUMENT...
new_certificate() {
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -noenc -days 30 \
    -subj "/CN=cubby-test-$1" -keyout "$1.key" -out "$1.crt" "${@:2}" \
    2>>"$TEST_CLUSTER/logs/openssl.log"
}

# add_user FILE_NAME USER GROUP
add_user() {
  local token
  token=$(random_secret)
  echo "$token,$2,$2,$3" >>tokens.csv
  echo "Authorization: Bearer $token" >"$1.header"
  cat >"$1.kubeconfig" <<END
{
  "apiVersion": "v1",
  "kind": "Config",
  "current-context": "test",
  "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
  "users": [{"name": "test", "user": {"token": "$token"}}],
  "clusters": [{"name": "test", "cluster": {
    "server": "$API_URL", "certificate-authority-data": "$(base64 --wrap 0 ca.crt)"}}]
}
END
}

# Costs a tenth of what kubectl does.
# kubernetes_api PATH CURL_ARGUMENT...
kubernetes_api() {
  http --cacert "$TEST_CLUSTER/secrets/ca.crt" --header "@$TEST_CLUSTER/secrets/admin.header" \
    "$API_URL$1" "${@:2}"
}

kubernetes_has() {
  kubernetes_api "$1" --max-time 10 --output /dev/null
}
