# shellcheck shell=bash
# Finds or installs a JDK, and leaves its folder in $JDK.

JDK_VERSION=25
JDK_CACHE=$CALLER_HOME/.cache/cubby
# Maven's toolchain discovery looks in this folder, so plain `mvn` finds what we install.
JDK_LINK=$CALLER_HOME/.m2/jdks/cubby-$JDK_VERSION
JDK_REMEDY="Run ./cubby up to install one, or set CUBBY_JAVA_HOME to one."
# shellcheck disable=SC2034 # For the scripts that source this one.
NO_JDK="JDK $JDK_VERSION was not found. $JDK_REMEDY"

# Reads the release file, since starting java to ask would double a client command's time.
# shellcheck disable=SC2034
use_jdk() {
  [[ -x $1/bin/java && -x $1/bin/javac && -r $1/release ]] &&
    [[ $(<"$1/release") =~ JAVA_VERSION=\"([0-9]+) ]] &&
    ((BASH_REMATCH[1] >= JDK_VERSION)) &&
    JDK=$1
}

find_jdk() {
  if [[ -n ${CUBBY_JAVA_HOME:-} ]]; then
    use_jdk "$CUBBY_JAVA_HOME" ||
      die "CUBBY_JAVA_HOME ($CUBBY_JAVA_HOME) is not a JDK $JDK_VERSION. Correct or unset it."
    return
  fi
  local home javac
  if [[ -n ${JAVA_HOME:-} ]] && use_jdk "$JAVA_HOME"; then
    return
  fi
  if javac=$(command -v javac) && javac=$(readlink -f "$javac") && use_jdk "${javac%/bin/javac}"; then
    return
  fi
  for home in /usr/lib/jvm/* /usr/java/* /opt/java/* \
    "$CALLER_HOME"/{.m2/jdks,.sdkman/candidates/java,.jdks,.gradle/jdks,.asdf/installs/java}/*; do
    if use_jdk "$home"; then
      return
    fi
  done
  return 1
}

# Meets the needs and finds or installs a JDK; with one question, where apt has them all.
install_jdk_and() {
  local needs=("$@") package=openjdk-$JDK_VERSION-jdk-headless
  if ! find_jdk && apt_offers "$package"; then
    needs+=("/usr/lib/jvm/java-$JDK_VERSION-openjdk-*/bin/javac:$package")
  fi
  install_packages "${needs[@]}"
  if find_jdk; then
    return
  elif apt_offers "$package"; then
    # apt had no package lists until just now.
    apt_install "$package"
  else
    # The server runs this JDK under a user id of its own.
    (umask 022 && { install_conda_jdk || install_temurin; }) || true
  fi
  find_jdk || die "JDK $JDK_VERSION could not be installed. Get one from" \
    "https://adoptium.net/temurin/releases and set CUBBY_JAVA_HOME to its folder."
}

install_conda_jdk() {
  has_program micromamba || return
  local prefix=$JDK_CACHE/conda-jdk-$JDK_VERSION
  say "Installing JDK $JDK_VERSION from conda-forge into $prefix"
  as_caller micromamba create --quiet --yes --prefix "$prefix" --override-channels \
    --channel conda-forge "openjdk=$JDK_VERSION" >&2 && link_jdk "$prefix/lib/jvm"
}

install_temurin() {
  local home=$JDK_CACHE/temurin-$JDK_VERSION machine url expected
  local partial=$home.partial
  local curl=(curl --fail --show-error --proto '=https' --connect-timeout 20 --max-time 1800)
  machine=$(uname -m)
  url=https://api.adoptium.net/v3/binary/latest/$JDK_VERSION/ga/linux/${machine/x86_64/x64}
  say "Installing Eclipse Temurin $JDK_VERSION into $home"
  url=$("${curl[@]}" --silent --output /dev/null --write-out '%{redirect_url}' \
    "$url/jdk/hotspot/normal/eclipse") &&
    expected=$("${curl[@]}" --silent --location "$url.sha256.txt") &&
    as_caller rm -rf "$partial" "$home" &&
    as_caller mkdir -p "$partial/jdk" &&
    as_caller "${curl[@]}" --progress-bar --location --output "$partial/jdk.tar.gz" "$url" ||
    return
  if [[ $(sha256sum <"$partial/jdk.tar.gz") != "${expected%% *}  -" ]]; then
    say "The download does not match its published checksum, so it was discarded."
    as_caller rm -rf "$partial"
    return 1
  fi
  as_caller tar -xzf "$partial/jdk.tar.gz" -C "$partial/jdk" --strip-components 1 &&
    as_caller mv "$partial/jdk" "$home" &&
    as_caller rm -rf "$partial" &&
    link_jdk "$home"
}

link_jdk() {
  as_caller mkdir -p "${JDK_LINK%/*}" && as_caller ln -sfn "$1" "$JDK_LINK"
}
