#!/bin/sh
# What a template's steps do as root, in any Linux image. The first argument names the function.
set -eu

has() {
  command -v "$1" >/dev/null
}

install_packages() {
  if has apt-get; then
    apt-get update && apt-get install --yes --no-install-recommends "$@"
  elif has apk; then
    apk add --no-cache "$@"
  elif has dnf; then
    dnf install --assumeyes "$@"
  elif has pacman; then
    pacman --sync --refresh --noconfirm "$@"
  else
    return 1
  fi
}

# Gives an image what E2B's SDKs count on.
prepare() {
  iproute=iproute2 procps=procps
  if has dnf; then iproute=iproute; fi
  if has dnf || has pacman; then procps='procps-ng'; fi
  set --
  for need in bash:bash sudo:sudo curl:curl git:git "ss:$iproute" "pgrep:$procps"; do
    has "${need%:*}" || set -- "$@" "${need#*:}"
  done
  if [ $# -gt 0 ] && ! install_packages ca-certificates "$@"; then
    echo "These could not be installed, so commands will not find them: $*" >&2
  fi
  if [ ! -x /bin/bash ]; then
    echo "The image has no /bin/bash, with which E2B's SDKs run every command." >&2
    exit 1
  fi
  add_user user
  mkdir -p /etc/sudoers.d
  echo 'user ALL=(ALL:ALL) NOPASSWD: ALL' >/etc/sudoers.d/user
  chmod 440 /etc/sudoers.d/user
  keep_path "$PATH"
}

# Takes a name or a number. Images differ in their tools for this, and some have none.
add_user() {
  name=$1 id=1000
  case $1 in *[!0-9]*) ;; *) name=user$1 id=$1 ;; esac
  touch /etc/passwd /etc/group
  while IFS=: read -r known _ number _; do
    case $1 in "$known" | "$number") return ;; esac
  done </etc/passwd
  while [ "$name" = "$1" ] && grep -q "^[^:]*:[^:]*:$id:" /etc/passwd /etc/group; do
    id=$((id + 1))
  done
  echo "$name:x:$id:$id::/home/$name:/bin/bash" >>/etc/passwd
  echo "$name:x:$id:" >>/etc/group
  [ ! -e /etc/shadow ] || echo "$name:*:::::::" >>/etc/shadow
  mkdir -p "/home/$name"
  chown "$id:$id" "/home/$name"
}

# Commands run in a login shell, whose /etc/profile would put the system's PATH back.
keep_path() {
  mkdir -p /etc/profile.d
  printf "export PATH='%s'\n" "$(printf %s "$1" | sed "s/'/'\\\\''/g")" >/etc/profile.d/00-template.sh
}

# OWNER as chown takes it: a user alone comes with their own group.
with_group() {
  case $1 in
    *:*) echo "$1" ;;
    *) echo "$1:$(id -g "$1" 2>/dev/null || echo "$1")" ;;
  esac
}

# FOLDER OWNER. Only the folders that it makes pass to the owner.
make_folder() (
  [ ! -d "$1" ] || exit 0
  make_folder "$(dirname "$1")" "$2"
  mkdir -p "$1"
  chown "$(with_group "$2")" "$1"
)

# FROM TO. A folder that is there already keeps its owner and mode.
merge() (
  for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    if [ -e "$entry" ] || [ -L "$entry" ]; then
      put "$entry" "$2/${entry##*/}"
    fi
  done
)

put() {
  if [ ! -d "$2" ]; then
    rm -f "$2"
    mv "$1" "$2"
  elif [ -d "$1" ] && [ ! -L "$1" ]; then
    merge "$1" "$2"
  else
    echo "$2 is a folder, which a file cannot replace." >&2
    exit 1
  fi
}

# UNPACKED SOURCE DESTINATION OWNER MODE PATTERN, by Docker's rules. With PATTERN, SOURCE is the
# folder that holds what matched, and a single file counts as if it had been named.
copy() {
  source=$1/$2
  if [ -n "$6" ] && [ "$(find "$source" | wc -l)" = 2 ] && [ -n "$(find "$source" -type f)" ]; then
    source=$(find "$source" -type f)
  fi
  chown -hR "$(with_group "$4")" "$1"
  [ -z "$5" ] || chmod -R "$5" "$1"
  if [ -d "$source" ] && [ ! -L "$source" ]; then
    make_folder "$3" "$4"
    merge "$source" "$3"
  elif [ -d "$3" ] || [ "$3" != "${3%/}" ]; then
    make_folder "$3" "$4"
    put "$source" "$3/${source##*/}"
  else
    make_folder "$(dirname "$3")" "$4"
    put "$source" "$3"
  fi
  rm -rf "$1"
}

"$@"
