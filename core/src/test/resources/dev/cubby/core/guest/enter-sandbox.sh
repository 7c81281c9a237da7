#!/bin/sh
# Runs as root and PID 1 of fresh namespaces: builds a small system around the host's /usr, and
# becomes the guest. Usage: enter-sandbox.sh FOLDER redirect|offline [CGROUP MOUNT_POINT]...
set -eu
PATH=/usr/sbin:/usr/bin:/sbin:/bin
folder=$1
network=$2
shift 2

ip link set lo up
if [ "$network" = redirect ]; then
  # Both ends of the pair stay in this namespace, so the route leads nowhere.
  ip link add inner type veth peer name outer
  ip address add 198.19.255.2/30 dev inner
  ip link set inner up
  ip link set outer up
  ip route add default dev inner
  nft -f - <<'RULES'
table ip sandbox {
  chain output {
    type nat hook output priority -100;
    ip daddr 198.18.0.0/16 meta l4proto tcp redirect to :1
    ip daddr 198.18.0.0/16 udp dport 53 redirect to :1
  }
}
RULES
fi

mount -t tmpfs -o mode=755 root "$folder/root"
cd "$folder/root"
mkdir -p usr etc dev/pts proc root home/user small sys/fs/cgroup run/cubby/host workspace
mkdir -m 1777 tmp
mount --bind -o ro /usr usr
for name in bin sbin lib lib64; do ln -s "usr/$name" "$name"; done
mount --bind "$folder/workspace" workspace
mount --bind -o ro "$folder/host" run/cubby/host
if [ -d "$folder/findings" ]; then
  mkdir findings
  mount --bind "$folder/findings" findings
fi
mount -t tmpfs -o size=1m,mode=1777 small small
mount -t proc proc proc
mount -t devpts -o newinstance,ptmxmode=0666,mode=0620 devpts dev/pts
for name in null zero urandom tty; do
  touch "dev/$name"
  mount --bind "/dev/$name" "dev/$name"
done
ln -s pts/ptmx dev/ptmx
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin
ln -s fd/1 dev/stdout
ln -s fd/2 dev/stderr
while [ $# -gt 0 ]; do
  mkdir -p ".$2"
  mount --bind "$1" ".$2"
  shift 2
done

printf '%s\n' root:x:0:0::/root:/bin/bash user:x:1000:1000::/home/user:/bin/bash >etc/passwd
printf '%s\n' root:x:0: user:x:1000: staff:x:50:other,user audio:x:29:other >etc/group
chown 1000:1000 home/user workspace

# The guest must not pass either of these on to commands.
trap '' HUP PIPE
exec 7</dev/null

cp "$folder/cubby-guest" run/cubby/guest
exec chroot . setpriv --inh-caps=-all --ambient-caps=-all \
  --bounding-set=-all,+chown,+dac_override,+fowner,+fsetid,+kill,+setuid,+setgid,+net_bind_service \
  /run/cubby/guest
