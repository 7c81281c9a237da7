# shellcheck shell=bash
# A Docker Engine of the benchmark's own, which leaves the machine and any installed Docker alone.

# Unpacked, not installed: the package could replace another Docker.
DOCKER_PROGRAMS=/var/cache/cubby/bench/docker

# Runs as PID 1 of new namespaces, so all that it mounts and starts ends with it.
# docker_in_namespaces FOLDER CGROUP
docker_in_namespaces() {
  local folder=$1 path
  ip link set lo up
  # dockerd and containerd write to /run, /opt and /etc, and would load an AppArmor profile.
  for path in /run /opt /sys/kernel/security; do
    [[ ! -d $path ]] || mount -t tmpfs tmpfs "$path"
  done
  mkdir /run/etc /run/etc-work /run/bin
  mount -t overlay overlay -o lowerdir=/etc,upperdir=/run/etc,workdir=/run/etc-work /etc
  # It would also raise two limits of the whole machine, and load firewall modules.
  for path in /proc/sys/kernel/keys/root_max{keys,bytes}; do
    echo 25000000 >"/run/${path##*/}"
    [[ ! -f $path ]] || mount --bind "/run/${path##*/}" "$path"
  done
  ln -s /bin/false /run/bin/modprobe
  echo '{}' >"$folder/daemon.json"

  # A relative cgroup parent nests under our own. Firewall rules play no part in a start.
  PATH=/run/bin:$PATH dockerd --config-file "$folder/daemon.json" --data-root "$folder/data" \
    --host "unix://$folder/socket" --group root --iptables=false \
    --exec-opt native.cgroupdriver=cgroupfs --cgroup-parent "$2" &
  # This shell stays, to collect the shims that end.
  wait
}

# start_docker FOLDER CGROUP sets DOCKER_PID.
start_docker() {
  mkdir "$1"
  env -i "PATH=$DOCKER_PROGRAMS/usr/sbin:$DOCKER_PROGRAMS/usr/bin:/usr/sbin:/usr/bin:/sbin:/bin" \
    unshare --net --mount --pid --mount-proc --kill-child \
    bash -euc "$(declare -f docker_in_namespaces); docker_in_namespaces \"\$@\"" bash "$@" \
    >"$1/log" 2>&1 </dev/null &
  DOCKER_PID=$!
  await "$DOCKER_PID" "$1/log" docker_api "$1" /_ping --no-show-error
}

# docker_api FOLDER PATH CURL_ARGUMENT...
docker_api() {
  curl --disable --silent --show-error --fail --noproxy '*' --output /dev/null \
    --unix-socket "$1/socket" "http://localhost$2" "${@:3}"
}

# import_into_docker FOLDER LAYER
import_into_docker() {
  zstd --decompress --stdout "$2" |
    docker_api "$1" '/images/create?fromSrc=-&repo=slim' --request POST --upload-file -
}

# stop_docker CGROUP
stop_docker() {
  [[ -n ${DOCKER_PID:-} ]] || return 0
  kill -KILL "$DOCKER_PID" 2>/dev/null || true
  wait "$DOCKER_PID" 2>/dev/null || true
  # The kernel needs a moment to end the containers, and a cgroup in use cannot be removed.
  for _ in {1..100}; do
    find /sys/fs/cgroup -depth -type d -path "*/$1*" -delete 2>/dev/null && return 0
    sleep 0.1
  done
  say "The cgroups named $1 could not be removed."
  return 1
}
