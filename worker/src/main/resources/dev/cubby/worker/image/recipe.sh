# shellcheck shell=bash
# What the recipes share. A recipe defines `build`, which writes a layer to standard output as a tar.
#
# It runs as PID 1 of private mount, PID and UTS namespaces, in a folder that holds its files and, in
# host/, what sandboxes see at /run/cubby/host. Lines that start with "==" are progress. Any change
# to a recipe's files makes every machine build its image again.
set -euo pipefail
umask 022

readonly host=/run/cubby/host
readonly root=$PWD/root

stage() { echo "== $1" >&2; }
inside() { chroot "$root" "$@"; }
put() { install -D -m "${2:-644}" /dev/stdin "$root$1"; }
offered() { mkdir -p "$(dirname "$root$1")" && ln -sfn "$host/$2" "$root$1"; }

# Lets the image's own apt and npm work. With no single certificates, none of them is built in.
lend_this_machine() {
  mkdir -p "$root$host"
  cp -r host/. "$root$host"
  rm -f "$root$host"/certificates/* "$root"/etc/{hosts,resolv.conf}
  cp -L /etc/hosts /etc/resolv.conf "$root/etc"
  mount --rbind /dev "$root/dev"
  mount -t proc proc "$root/proc"
}

forget_this_machine() {
  umount --lazy "$root/dev" "$root/proc"
  rm -rf "$root"/run/cubby "$root"/var/lib/apt/lists/auxfiles "$root"/etc/{hostname,hosts,resolv.conf}
  find "$root/var/log" -type f -delete
  echo sandbox | put /etc/hostname
  printf '127.0.0.1 localhost\n::1 localhost\n' | put /etc/hosts
  put /etc/resolv.conf </dev/null
}

# Standard input ends when Cubby does. Whichever job ends first takes the namespaces with it.
run_recipe() {
  hostname sandbox
  build </dev/null &
  { cat >/dev/null && false; } <&0 &
  wait -n
}
