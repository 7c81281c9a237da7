# shellcheck shell=bash
# What the tests need when an ordinary user runs them.

# Moves this script to a cgroup in which its user may make others, where systemd offers one.
enter_delegated_cgroup() {
  local scope=(systemd-run --user --scope --quiet --collect --property=Delegate=yes)
  if [[ -z ${TEST_DELEGATED:-} && -e /sys/fs/cgroup/cgroup.controllers ]] && "${scope[@]}" true 2>/dev/null; then
    TEST_DELEGATED=1 exec "${scope[@]}" "$@"
  fi
}

# first_subordinate subuid|subgid
first_subordinate() {
  awk -F: -v name="$(id -un)" -v id="$EUID" \
    '($1 == name || $1 == id) && $3 >= 65536 { print $2; found = 1; exit } END { exit !found }' "/etc/$1" ||
    die "/etc/$1 gives you no 65,536 subordinate ids. Run this with sudo, or see: ./cubby doctor"
}

# Runs a program as the root of a user namespace that is laid out like an installation's.
in_user_namespace() (
  uid=$(first_subordinate subuid) && gid=$(first_subordinate subgid) || exit
  coproc unshare --user sh -c 'echo; read -r _'
  read -r <&"${COPROC[0]}" || die "No user namespace could be made. Run this with sudo, or see: ./cubby doctor"
  newuidmap "$COPROC_PID" 0 "$EUID" 1 1 "$uid" 65535 65537 $((uid + 65535)) 1
  newgidmap "$COPROC_PID" 0 "$(id -g)" 1 1 "$gid" 65535 65537 $((gid + 65535)) 1
  # Java would take the home of the namespace's root.
  JAVA_TOOL_OPTIONS="-Duser.home='$HOME'" nsenter --preserve-credentials --user --target "$COPROC_PID" "$@"
)
