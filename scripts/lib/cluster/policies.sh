# shellcheck shell=bash
# Starts and switches enforce-policies.

start_policies() {
  : >>"$TEST_CLUSTER/policy-events"
  start_daemon policies "$PARTS/enforce-policies"
  switch_policies on
}

# Returns when the nodes have their new rules.
switch_policies() {
  local request=$1-$BASHPID-$RANDOM
  [[ $1 == on || $1 == off ]] || die "Policies can be on or off, not '$1'."
  echo "switch {\"kind\": \"Switch\", \"position\": \"$1\", \"request\": \"$request\"}" \
    >>"$TEST_CLUSTER/policy-events"
  POLL_SECONDS=0.05 await "the policies" grep -qsF "\"$request\"" "$TEST_CLUSTER/policy-switch"
}
