# shellcheck shell=bash
# The only ways out: a relay to each package mirror, in two halves with a Unix socket between them.
# $TEST_CLUSTER/mirrors lists them as HOST:PORT.

# By default, socat cuts a reply off half a second after the request's side has closed.
RELAY=(socat -t 300 -b 65536)

check_mirrors() {
  local mirror
  (($# <= MAX_MIRRORS)) || die "--mirrors takes up to $MAX_MIRRORS endpoints."
  for mirror in "$@"; do
    if [[ ! $mirror =~ ^[A-Za-z0-9][A-Za-z0-9._-]*:([1-9][0-9]{0,4})$ ]] ||
      ((BASH_REMATCH[1] > 65535)); then
      die "--mirrors takes HOST:PORT, with spaces between, and got '$mirror'."
    fi
  done
}

# Runs in the machine's network namespace.
start_outer_relays() {
  local mirror number=0
  while read -r mirror; do
    number=$((number + 1))
    start_daemon "mirror-$number-outer" "${RELAY[@]}" \
      "UNIX-LISTEN:$TEST_CLUSTER/secrets/mirror-$number,fork,backlog=256" \
      "TCP:$mirror,connect-timeout=20,nodelay"
  done <"$TEST_CLUSTER/mirrors"
}

start_inner_relays() {
  local host port number=0 pairs=()
  local -A addresses=()
  while IFS=: read -r host port; do
    number=$((number + 1))
    if [[ -z ${addresses[$host]:-} ]]; then
      addresses[$host]=$BRIDGE_PREFIX.$((100 + number))
      ip address add "${addresses[$host]}/32" dev cluster
      pairs+=("$host=${addresses[$host]}")
    fi
    start_daemon "mirror-$number-inner" "${RELAY[@]}" \
      "TCP4-LISTEN:$port,bind=${addresses[$host]},fork,reuseaddr,backlog=256,nodelay" \
      "UNIX-CONNECT:$TEST_CLUSTER/secrets/mirror-$number"
  done <"$TEST_CLUSTER/mirrors"
  export_to_commands "TEST_MIRROR_HOSTS=${pairs[*]}"
}
