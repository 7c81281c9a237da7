# shellcheck shell=bash
# Installs the cluster's programs, and starts none of them.

KUBERNETES_VERSION=1.34
CLUSTER_NEEDS=(
  runc:runc iptables:iptables nft:nftables ip:iproute2 socat:socat jq:jq curl:curl openssl:openssl
  pkill:procps mount:mount unshare:util-linux gcc:gcc musl-gcc:musl-tools
)

install_cluster() (
  # PostgreSQL runs under another user id.
  umask 022
  mkdir -p "$CACHE"
  exec 9<"$CACHE"
  flock 9
  install_conda_programs
  install_packages "${CLUSTER_NEEDS[@]}"
  install_postgresql
  unpack_packages "$DEBIAN" containerd containernetworking-plugins
  [[ $PAUSE_ARCHIVE -nt $PARTS/pause.c ]] || build_pause_image
)

install_conda_programs() {
  local installed=$CONDA/installed packages=(
    kubernetes-{server,node,client}"=$KUBERNETES_VERSION" etcd kubernetes-helm seaweedfs
  )
  [[ ! -f $installed || $(<"$installed") != "${packages[*]}" ]] || return 0
  has_program micromamba || die "The cluster's programs come from conda-forge, which needs" \
    "micromamba. Put it on root's PATH, then run this again. To get it, see" \
    "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
  say "Installing ${packages[*]} from conda-forge into $CONDA"
  rm -rf "$CONDA"
  micromamba create --quiet --yes --prefix "$CONDA" --override-channels --channel conda-forge \
    "${packages[@]}" >&2 </dev/null || die "micromamba could not install them. See above."
  echo "${packages[*]}" >"$installed"
}

# Every pod needs one, and no registry is within reach.
build_pause_image() (
  folder=$(mktemp -d "$CACHE/pause.XXXXXX")
  trap 'rm -rf "$folder"' EXIT
  cd "$folder" || exit
  musl-gcc -static -Os -s -Wall -Werror -o pause "$PARTS/pause.c"
  tar -cf layer.tar pause
  jq --null-input --arg architecture "$(dpkg --print-architecture)" \
    --arg layer "sha256:$(sha256sum layer.tar | cut -d' ' -f1)" \
    '{$architecture, os: "linux", config: {Entrypoint: ["/pause"], User: "65535:65535"},
      rootfs: {type: "layers", diff_ids: [$layer]}}' >config.json
  echo "[{\"Config\":\"config.json\",\"RepoTags\":[\"$PAUSE_IMAGE\"],\"Layers\":[\"layer.tar\"]}]" \
    >manifest.json
  tar -cf image.tar manifest.json config.json layer.tar
  mv image.tar "$PAUSE_ARCHIVE"
)
