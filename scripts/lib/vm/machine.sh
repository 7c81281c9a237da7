# shellcheck shell=bash
# A Debian machine in QEMU, in the folder $VM, with this checkout's build and an account `person`.

VM_PACKAGES=(
  linux-image-amd64 systemd-sysv udev dbus dbus-user-session libpam-systemd openssh-server sudo
  procps jq busybox-static uidmap "${RUN_NEEDS[@]##*:}"
)

# Prints the path of Debian's files, which it fetches once from this machine's own mirror.
vm_debian() {
  local suite archive
  suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  archive=/var/cache/cubby/vm-$(sha256sum <<<"$suite ${VM_PACKAGES[*]}" | cut -c-16).tar
  if [[ ! -f $archive ]]; then
    say "Fetching $suite for the virtual machine"
    mkdir -p "${archive%/*}"
    # shellcheck disable=SC2016 # For mmdebstrap's shell.
    unshare --mount --pid --fork --mount-proc mmdebstrap --quiet --variant=minbase \
      --include="${VM_PACKAGES[*]}" --format=tar --dpkgopt=force-unsafe-io \
      --setup-hook='cp -rL /etc/apt/sources.list* /etc/apt/auth.conf* "$1/etc/apt" 2>/dev/null || true' \
      "$suite" "$archive.new" '' >&2 </dev/null || die "Debian could not be fetched."
    mv "$archive.new" "$archive"
  fi
  echo "$archive"
}

vm_make_disk() {
  local files=$VM/root archive
  archive=$(vm_debian)
  mkdir -p "$files"/opt/cubby/cli/target
  tar --extract --file "$archive" --directory "$files" --numeric-owner
  cp -rL "$JDK" "$files/opt/jdk" 2>/dev/null || [[ -x $files/opt/jdk/bin/java ]] # Some links dangle.
  cp -r "$ROOT"/{cubby,scripts} "$files/opt/cubby"
  cp -r "$ROOT"/cli/target/{cubby.jar,lib} "$files/opt/cubby/cli/target"
  chmod -R a+rX "$files/opt"

  chroot "$files" useradd --create-home --shell /bin/bash person
  chroot "$files" useradd --create-home --system newcomer # A system account gets no subordinate ids.
  echo 'person ALL=(ALL) NOPASSWD: ALL' >"$files/etc/sudoers.d/person"
  ssh-keygen -q -t ed25519 -N '' -f "$VM/key"
  install -D -m 644 "$VM/key.pub" "$files/home/person/.ssh/authorized_keys"
  printf 'CUBBY_JAVA_HOME=/opt/jdk\nCUBBY_NO_BUILD=1\n' >"$files/etc/environment"
  echo localhost >"$files/etc/hostname"
  echo "127.0.0.1 localhost" >"$files/etc/hosts"
  echo 'nameserver 127.0.0.1' >"$files/etc/resolv.conf"
  printf '[Match]\nName=e*\n[Network]\nAddress=10.0.2.15/24\n' >"$files/etc/systemd/network/own.network"
  systemctl --quiet --root "$files" enable systemd-networkd 2>/dev/null ||
    chroot "$files" systemctl --quiet enable systemd-networkd

  cp -L "$files"/{vmlinuz,initrd.img} "$VM"
  mkfs.ext4 -q -d "$files" "$VM/disk" 16G >/dev/null
  rm -rf --one-file-system "$files"
}

# Its only way in or out is a port on this machine's loopback, which leads to its SSH.
vm_boot() {
  VM_PORT=$((20000 + RANDOM % 10000))
  say "Booting"
  qemu-system-x86_64 -accel "${ACCEL:-tcg}" -cpu Westmere -smp 2 -m 4G -nodefaults -display none \
    -kernel "$VM/vmlinuz" -initrd "$VM/initrd.img" -append 'root=/dev/vda rw console=ttyS0 mitigations=off' \
    -drive "file=$VM/disk,format=raw,if=virtio,cache=unsafe" -serial "file:$VM/console" \
    -nic "user,model=virtio,restrict=on,hostfwd=tcp:127.0.0.1:$VM_PORT-:22" 2>"$VM/qemu.log" &
  VM_PID=$!
  vm_await true
}

vm_reboot() {
  local boot=/proc/sys/kernel/random/boot_id earlier
  earlier=$(vm_run cat $boot)
  say "Rebooting"
  vm_run sudo systemctl reboot || true # It may hang up first.
  vm_await "! grep -q $earlier $boot"
}

vm_run() {
  ssh -q -F none -i "$VM/key" -p "$VM_PORT" -o BatchMode=yes -o IdentitiesOnly=yes -o ConnectTimeout=20 \
    -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null person@127.0.0.1 "$@" </dev/null
}

vm_await() {
  local deadline=$((SECONDS + 600))
  until vm_run "systemctl --user --quiet is-active default.target && $1" 2>/dev/null; do
    if ((SECONDS > deadline)) || ! kill -0 "$VM_PID"; then
      die "The machine did not come up: $(tail -n 30 "$VM"/{qemu.log,console})"
    fi
    sleep 3
  done
}

vm_remove() {
  if [[ -n ${VM_PID:-} ]] && kill "$VM_PID"; then
    wait "$VM_PID" || true
  fi
  rm -rf --one-file-system "$VM"
}
