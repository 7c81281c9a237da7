# shellcheck shell=bash
# Stands in for `cubby doctor`, in the same formats, where Cubby cannot be built or run yet.

stop_unless_doctor_can_run() {
  local findings=() package
  if ! find_jdk; then
    findings+=("jdk|JDK $JDK_VERSION was not found.|$JDK_REMEDY")
  elif (build_if_stale); then
    return 0
  fi
  for package in $(missing_packages "${BUILD_NEEDS[@]}" "${RUN_NEEDS[@]}"); do
    findings+=("$package|It is not installed.|Run ./cubby up, or sudo apt-get install $package.")
  done
  findings+=("build|Cubby could not be built, so the other checks did not run.|Fix the above first.")

  if has_argument --json "$@"; then
    local objects
    objects=$(print_findings '{"name":"%s","level":"failed","detail":"%s","remedy":"%s"},' "${findings[@]}")
    printf '{"ready":false,"checks":[%s]}\n' "${objects%,}"
  else
    print_findings 'FAILED   %s: %s\n         %s\n' "${findings[@]}"
  fi
  exit 1
}

# print_findings FORMAT NAME|DETAIL|REMEDY...
print_findings() {
  local finding name detail remedy
  for finding in "${@:2}"; do
    IFS='|' read -r name detail remedy <<<"$finding"
    # shellcheck disable=SC2059 # The format is one of the two above.
    printf "$1" "$name" "$detail" "$remedy"
  done
}
