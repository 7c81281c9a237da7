# shellcheck shell=bash
# An installation that lasts as long as a test script.

cubby() {
  "$ROOT/cubby" "$@"
}

# Makes $scratch, which holds the installation's data.
throwaway_prepare() {
  scratch=$(mktemp -d /var/tmp/cubby-throwaway.XXXXXX)
  export CUBBY_DATA=$scratch/data
  unset CUBBY_URL CUBBY_API_KEY
}

throwaway_up() {
  : >"$scratch/up.log"
  cubby up --port "${PORT:-7399}" </dev/null >>"$scratch/up.log" 2>&1 &
  until grep -qs 'Cubby is ready' "$scratch/up.log"; do
    kill -0 $! 2>/dev/null || die "Cubby did not start: $(cat "$scratch/up.log")"
    sleep 1
  done
}

throwaway_remove() {
  cubby down >/dev/null && rm -rf --one-file-system "$scratch"
}
