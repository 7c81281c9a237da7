#!/bin/sh
# Docker Engine, Compose and Buildx, from Debian's packages. It needs the isolation microvm.

apt-get update
apt-get install --yes --no-install-recommends docker.io docker-cli docker-buildx docker-compose e2fsprogs
ln -sf /run/cubby/docker.sock /run/docker.sock

# The guest runs this when its socket is first used, and hands that over as descriptor 3.
install -D /dev/stdin /usr/lib/cubby/docker <<'END'
#!/bin/sh
set -eu
exec >/run/cubby/docker.log 2>&1
PATH=$PATH:/run/cubby/vm # For its modprobe.

# Docker's overlays cannot lie on shared files, so they get a file system of their own, in a sparse
# file. It is smaller than the disk, since it would be damaged if that filled up first.
data=/var/lib/docker.img
if [ ! -e $data ]; then
  rm -f $data.new
  truncate --size $(($(cat /run/cubby/disk-bytes) * 3 / 4)) $data.new
  chmod 600 $data.new
  mkfs.ext4 -q -m 0 -E assume_storage_prezeroed=1 $data.new
  mv $data.new $data
fi
mkdir -p /var/lib/docker /run/docker /run/containerd
if ! mountpoint -q /var/lib/docker; then
  mount -t tmpfs -o mode=700 tmpfs /run/docker
  mount -t tmpfs -o mode=711 tmpfs /run/containerd
  modprobe -a loop overlay
  mount -o loop,discard,noatime $data /var/lib/docker
fi
mkdir -p /sys/fs/cgroup/docker
cat /sys/fs/cgroup/commands/pids.max >/sys/fs/cgroup/docker/pids.max
echo -500 >/proc/self/oom_score_adj # Containers do not inherit it.
LISTEN_FDS=1 LISTEN_PID=$$ exec dockerd --host=fd:// --pidfile=/run/docker/pid --log-level=warn \
  --log-driver=local
END

install /dev/stdin /usr/local/bin/docker <<'END'
#!/bin/sh
if [ ! -e /run/docker.sock ] && [ -z "${DOCKER_HOST-}" ]; then
  echo "Docker runs only in a sandbox with the isolation microvm. Start one with that." >&2
  exit 1
fi
exec /usr/bin/docker "$@"
END
/usr/bin/docker compose version
