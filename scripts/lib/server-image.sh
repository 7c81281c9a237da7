# shellcheck shell=bash
# Builds the Containerfile for the tests, which may ask no registry for its base.

SERVER_IMAGE=$ROOT/target/server.tar

# Writes the image localhost/cubby:test as an archive. build_server_image bare|debian IMAGES
build_server_image() (
  folder=$(IMAGES=$2 CUBBY_NO_BUILD=1 "$ROOT/scripts/package-server")
  scratch=$(mktemp -d /var/tmp/cubby-image.XXXXXX)
  trap 'rm -rf --one-file-system "$scratch"' EXIT
  if [[ $1 == debian ]]; then
    zstd --decompress --quiet "$folder/images/slim.tar.zst" -o "$scratch/base.tar"
  else
    pack_bare_base "$scratch/base.tar"
  fi
  say "Building the server's image"
  rm -f "$SERVER_IMAGE"
  # shellcheck disable=SC2016 # For the shell with its own mounts.
  TMPDIR=$scratch unshare --mount --net bash -ec '
    b() { buildah --root "$TMPDIR/root" --runroot "$TMPDIR/run" --storage-driver overlay "$@"; }
    base=$(b from scratch)
    b add --quiet "$base" "$TMPDIR/base.tar" /
    b commit --quiet --rm "$base" localhost/base
    b build --quiet --isolation chroot --pull-never --build-arg BASE=localhost/base \
      --tag localhost/cubby:test "$0"
    b push --quiet localhost/cubby:test "docker-archive:$1:localhost/cubby:test"
  ' "$folder" "$SERVER_IMAGE" >/dev/null
)

# A shell, and this machine's libraries that Java and the jars' native code need.
pack_bare_base() {
  local libraries
  mapfile -t libraries < <(
    ldd "$JDK"/bin/java "$JDK"/lib/server/libjvm.so /usr/bin/apt-get |
      grep -oE '/lib[^ ]*/(ld-|lib(c|m|dl|pthread|rt|z|stdc\+\+|gcc_s)\.)[^ ]*' | sort -u
  )
  tar --create --dereference --file "$1" --transform 's,^bin/busybox,bin/sh,' --directory / \
    bin/busybox "${libraries[@]#/}"
}

# Prints each host:port of this machine's package settings.
package_mirrors() (
  program=$(mktemp -d)/Endpoints.java
  trap 'rm -rf "${program%/*}"' EXIT
  cat >"$program" <<'END'
void main() {
  var home = Path.of(System.getProperty("user.home"));
  var mirrors = dev.cubby.core.mirror.Mirrors.discover(Path.of("/"), home, System.getenv());
  IO.print(String.join(" ", mirrors.endpoints()));
}
END
  "$JDK/bin/java" -cp "$ROOT/cli/target/lib/*" "$program"
)
