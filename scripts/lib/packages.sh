# shellcheck shell=bash
# Finds and installs missing Debian and Ubuntu packages.
#
# A need is PROOF:PACKAGE. The proof is a program or, with a leading slash, a file pattern, so that
# whatever was installed by other means counts too.

BUILD_NEEDS=(
  mvn:maven gcc:gcc musl-gcc:musl-tools '/usr/include/linux/types.h:linux-libc-dev'
  node:nodejs npm:npm
)
RUN_NEEDS=(
  runc:runc crun:crun nft:nftables ip:iproute2 mmdebstrap:mmdebstrap zstd:zstd curl:curl
  mount:mount setpriv:util-linux unshare:util-linux mkfs.btrfs:btrfs-progs
  '/etc/ssl/certs/ca-certificates.crt:ca-certificates'
  '/usr/share/keyrings/debian-archive-keyring.*:debian-archive-keyring'
)
TEST_NEEDS=(
  shellcheck:shellcheck clang-format:clang-format git:git pkill:procps
  python3:python3 setcap:libcap2-bin patch:patch mkfs.ext4:e2fsprogs openssl:openssl
  black:black pyflakes3:pyflakes3 mypy:mypy '/usr/include/stdio.h:libc6-dev'
  newuidmap:uidmap chromium:chromium curl:curl '/usr/share/doc/busybox-static:busybox-static'
)

# Prints the package of each need that is not met.
missing_packages() {
  local need proof
  for need in "$@"; do
    proof=${need%:*}
    if [[ $proof == /* ]]; then
      compgen -G "$proof" >/dev/null || echo "${need##*:}"
    else
      has_program "$proof" || echo "${need##*:}"
    fi
  done | sort -u
}

install_packages() {
  local missing
  mapfile -t missing < <(missing_packages "$@")
  if ((${#missing[@]} > 0)); then
    apt_install "${missing[@]}"
  fi
}

apt_install() {
  has_program apt-get ||
    die "These are missing (by their Debian names): $*. Install them, then run this again."
  local sudo=() answer
  local by_hand="sudo apt-get update; sudo apt-get install --no-install-recommends $*"
  if ((EUID != 0)); then
    if [[ ! -t 0 ]] || ! has_program sudo; then
      die "Packages are missing. Install them, then run this again: $by_hand"
    fi
    read -r -p "cubby: Install $* with sudo apt-get? [Y/n] " answer || answer=no
    [[ ${answer,,} =~ ^(y|yes|)$ ]] || die "Nothing was installed. To do it yourself: $by_hand"
    sudo=(sudo)
  fi
  say "Installing $*"
  "${sudo[@]}" apt-get update -qq >&2 </dev/null ||
    say "Some package sources could not be refreshed; going on with the others."
  # needrestart would otherwise restart services that have nothing to do with Cubby.
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
    apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "$@" >&2 </dev/null ||
    die "apt-get could not install them. Fix what it reports above, then run: $by_hand"
}

# Unpacks packages into a new folder, once. Installing them would start their services.
# unpack_packages FOLDER PACKAGE...
unpack_packages() (
  [[ ! -d $1 ]] || return 0
  say "Downloading ${*:2} into $1."
  apt_offers "$2" || apt-get update -qq >&2
  mkdir -p "${1%/*}"
  download=$(mktemp -d "$1.XXXXXX")
  trap 'rm -rf "$download"' EXIT
  cd "$download" || exit
  ((EUID != 0)) || chown _apt .
  apt-get download -qq "${@:2}" >&2 ||
    die "apt-get could not download them. Run apt-get update, then this again."
  for package in ./*.deb; do
    dpkg-deb --extract "$package" unpacked
  done
  mv unpacked "$1"
)

apt_offers() {
  has_program apt-cache && [[ $(LC_ALL=C apt-cache policy "$1" 2>/dev/null) =~ Candidate:\ [0-9] ]]
}

# The tests start a PostgreSQL of their own, so the package must not create and start one.
install_postgresql() (
  [[ -n $(missing_packages '/usr/lib/postgresql/*/bin/initdb:postgresql') ]] || return 0
  install_packages pg_createcluster:postgresql-common
  setting=/etc/postgresql-common/createcluster.d/cubby-test.conf
  ((EUID == 0)) && as_root=() || as_root=(sudo)
  trap '"${as_root[@]}" rm -f "$setting"' EXIT
  echo 'create_main_cluster = false' | "${as_root[@]}" install -D -m 644 /dev/stdin "$setting"
  apt_install postgresql
)

# Debian 12's and Ubuntu's runsc are too old. Debian 13's is one static program, so it runs on those.
install_runsc() (
  local oldest=20240729 target=/usr/local/bin/runsc mirror
  if [[ $(runsc --version 2>/dev/null) =~ 20[0-9]{6} ]] && ((BASH_REMATCH[0] >= oldest)); then
    return 0
  fi
  say "Installing Debian 13's runsc as $target."
  download=$(mktemp -d)
  trap 'rm -rf "$download"' EXIT
  cd "$download" || exit
  mkdir -p lists/partial
  chown _apt . lists/partial
  cp "$ROOT/worker/src/main/resources/dev/cubby/worker/image/debian-archive-keys.asc" keys.asc
  # shellcheck disable=SC2016 # apt fills it in.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
  echo "deb [signed-by=$download/keys.asc] ${mirror:-http://deb.debian.org/debian} trixie main" >list
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$download/list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$download/lists" -o "Dir::Cache=$download" -o Acquire::Languages=none)
  { "${apt[@]}" update && "${apt[@]}" download runsc/trixie; } >&2 ||
    die "apt-get could not download it. Install runsc $oldest or later, then run this again."
  dpkg-deb --extract runsc_*.deb unpacked
  install unpacked/usr/bin/runsc "$target"
)

install_test_registry() {
  local folder=/var/cache/cubby/registry
  if ! has_program docker-registry; then
    ((EUID == 0)) || [[ -d $folder ]] || folder=$HOME/.cache/cubby/registry
    unpack_packages "$folder" docker-registry
    PATH=$PATH:$folder/usr/bin
  fi
}

install_test_needs() {
  install_jdk_and "${BUILD_NEEDS[@]}" "${RUN_NEEDS[@]}" "${TEST_NEEDS[@]}"
  install_postgresql
  install_test_registry
}
