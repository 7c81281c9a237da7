#!/bin/bash
# Builds the kit for virtual machines: QEMU and virtiofsd, and under /vm the kernel that they boot.
# shellcheck source=worker/src/main/resources/dev/cubby/worker/image/recipe.sh
source ./recipe.sh

readonly packages=(
  base-files bash busybox-static coreutils kmod linux-image-cloud-amd64 qemu-system-x86 util-linux
  virtiofsd
)
readonly early_modules=(virtio_mmio virtio_net virtio_balloon)

bootstrap() {
  sed -e "s|$host|$PWD/host|" -e "s|^Signed-By:.*|Signed-By: $PWD/debian-archive-keys.asc|" \
    host/apt/debian.sources |
    mmdebstrap --mode=root --variant=extract --format=directory --include="${packages[*]}" \
      --aptopt="$PWD/host/apt/apt.conf" --aptopt='Acquire::Retries "3"' trixie "$root" - >&2
  rm -rf "$root"/etc/apt "$root"/usr/share/{doc,locale,man}
  mkdir "$root"/{disk,run/cubby}
}

# QEMU boots the plain kernel directly, which spares each start the unpacking. The offsets are those
# of https://docs.kernel.org/arch/x86/boot.html, and the payload ends in four bytes of its length.
unpack_kernel() {
  local packed=("$root"/boot/vmlinuz-*) sectors offset length
  sectors=$(od -An -j 0x1f1 -N 1 -t u1 "${packed[0]}")
  read -r offset length < <(od -An -j 0x248 -N 8 -t u4 "${packed[0]}")
  dd if="${packed[0]}" iflag=skip_bytes,count_bytes skip=$(((sectors + 1) * 512 + offset)) \
    count=$((length - 4)) bs=1M status=none | zstd -d | put /vm/kernel
  rm "$root"/boot/*
}

unpack_modules() {
  mkdir -p "$root/vm/inside/lib"
  mv "$root/usr/lib/modules" "$root/vm/inside/lib"
  inside busybox find /vm/inside -name '*.xz' -exec /usr/bin/busybox unxz {} +
  inside depmod --basedir /vm/inside "$1"
  put /vm/inside/busybox 755 <"$root/usr/bin/busybox"
  put /vm/inside/modprobe 755 <microvm/modprobe
}

pack_first_files() {
  local module count=10
  put /first/init 755 <microvm/init
  put /first/busybox 755 <"$root/usr/bin/busybox"
  mkdir "$root"/first/{modules,proc,disk,shared}
  inside modprobe --dirname /vm/inside --set-version "$1" --show-depends --all "${early_modules[@]}" |
    awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
    while read -r module; do cp "$root$module" "$root/first/modules/$((count++))-${module##*/}"; done
  inside busybox sh -c 'cd /first && /usr/bin/busybox find . | /usr/bin/busybox cpio -o -H newc' |
    put /vm/initramfs
  rm -r "$root/first"
}

build() {
  local version
  bootstrap
  stage "preparing the kernel"
  version=$(ls "$root/usr/lib/modules")
  unpack_kernel
  unpack_modules "$version"
  pack_first_files "$version"
  put /vm/run 755 <microvm/run
  stage "packing"
  tar --create --directory="$root" --numeric-owner --sort=name --one-file-system --exclude='./dev/*' .
}

run_recipe
