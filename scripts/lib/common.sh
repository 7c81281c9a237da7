# shellcheck shell=bash
# Messages, and moving between root and the person who typed the command.

# Debian leaves these out of an ordinary user's PATH, and runc and nft live there.
export PATH=$PATH:/usr/sbin:/sbin

CALLER_HOME=${HOME:-/}
UNDER_SUDO=false
if ((EUID == 0 && ${SUDO_UID:-0} != 0)) && account=$(getent passwd "$SUDO_UID"); then
  UNDER_SUDO=true
  CALLER_HOME=$(cut -d: -f6 <<<"$account")
fi

say() {
  printf 'cubby: %s\n' "$*" >&2
}

die() {
  say "$@"
  exit 1
}

has_program() {
  command -v "$1" >/dev/null
}

# has_argument PATTERN ARGUMENT...
has_argument() {
  local argument
  for argument in "${@:2}"; do
    [[ ! $argument =~ ^($1)$ ]] || return 0
  done
  return 1
}

# Under sudo, runs a program as the caller, so that their checkout and caches stay theirs.
as_caller() {
  if $UNDER_SUDO; then
    HOME=$CALLER_HOME setpriv --reuid "$SUDO_UID" --regid "$SUDO_GID" --init-groups "$@"
  else
    "$@"
  fi
}

# Replaces this shell with a program under sudo. Cubby's settings and the caller's proxy, mirror and
# certificate variables are kept by name, so that no value shows in the process list.
exec_as_root() {
  has_program sudo || die "This needs root, and sudo is not installed. Run it again as root."
  local name kept=LANG
  for name in $(compgen -e); do
    case ${name^^} in
      CUBBY_API_KEY) ;;
      CUBBY_* | LC_ALL | *_PROXY | NPM_CONFIG_* | PIP_*) kept+=,$name ;;
      SSL_CERT_FILE | *_CA_BUNDLE | NODE_EXTRA_CA_CERTS | MAVEN_HOME | M2_HOME) kept+=,$name ;;
    esac
  done
  exec sudo "--preserve-env=$kept" -- "$@"
}
