# shellcheck shell=bash
# Builds cli/target/cubby.jar when a source is newer than it.

JAR=$ROOT/cli/target/cubby.jar

# Runs Maven in the checkout on $JDK, without the warnings that its own libraries cause there.
# maven RUNNER ARGUMENT..., where the runner is `command`, or a function such as `as_caller`.
maven() {
  local quiet='--sun-misc-unsafe-memory-access=allow --enable-native-access=ALL-UNNAMED'
  quiet+=' -Djansi.noreset=true'
  (cd "$ROOT" && JAVA_HOME=$JDK MAVEN_OPTS="$quiet ${MAVEN_OPTS:-}" "$1" mvn --batch-mode "${@:2}")
}

# What root builds here must not get in the way of the caller's next build.
return_build_output() {
  find . -type d \( -name target -o -name node_modules \) -prune \
    -exec chown -hR "$SUDO_UID:$SUDO_GID" {} +
}

is_stale() {
  if [[ -n ${CUBBY_NO_BUILD:-} ]]; then
    [[ -f $JAR ]] || die "$JAR is missing and CUBBY_NO_BUILD is set. Unset it, or run mvn package."
    return 1
  fi
  # Folders are compared too, which shows a deleted file.
  [[ ! -f $JAR || -n $(find "$ROOT"/pom.xml "$ROOT"/*/pom.xml "$ROOT"/*/src/main \
    "$ROOT"/dashboard/{src,bundle.js,package-lock.json} \
    -newer "$JAR" -print -quit) ]]
}

build_if_stale() {
  is_stale || return 0
  local missing
  missing=$(missing_packages "${BUILD_NEEDS[@]}")
  [[ -z $missing ]] || die "Building Cubby needs ${missing//$'\n'/, }. Run ./cubby up to install them."
  {
    flock 9
    # Another command may have built it while this one waited for the lock.
    if is_stale; then
      build
    fi
  } 9<"$ROOT/pom.xml"
}

# A run must have these to use the JVM's ahead-of-time cache.
AOT_FLAGS=(-XX:+UseSerialGC --enable-native-access=ALL-UNNAMED)

# Sets AOT_CACHE. The JVM silently refuses one that is for another jar or JDK, so the name has their times.
find_aot_cache() {
  AOT_CACHE=${JAR%.jar}$(stat --dereference --printf -%Y -- "$JAR" "$JDK/lib/modules").aot
}

# Makes that cache, unless another process is at it. An empty one says that there is no use in trying again.
train_aot_cache() {
  find_aot_cache
  {
    flock --nonblock 8 && [[ ! -e $AOT_CACHE ]] || return 0
    # Machine code is left out, as a package's cache must suit any processor.
    CUBBY_API_KEY=none nice timeout 300 "$JDK/bin/java" "${AOT_FLAGS[@]}" \
      -XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching "-XX:AOTCacheOutput=$AOT_CACHE.new" \
      -cp "$JAR" dev.cubby.cli.Training </dev/null &>/dev/null || : >"$AOT_CACHE.new"
    chmod a+r "$AOT_CACHE.new"
    mv "$AOT_CACHE.new" "$AOT_CACHE"
  } 8<"${JAR%/*}"
}

# Puts the program in FOLDER/app, and as much of the JDK as it needs in FOLDER/java.
assemble_program() {
  local modules=java.se,jdk.charsets,jdk.httpserver,jdk.management,jdk.naming.dns,jdk.net
  modules+=,jdk.security.auth,jdk.unsupported,jdk.zipfs,jdk.jcmd
  mkdir -p "$1/app"
  cp -r "$ROOT"/cli/target/{cubby.jar,lib} "$1/app"
  "$JDK/bin/jlink" --add-modules "$modules" --no-header-files --no-man-pages --generate-cds-archive \
    --output "$1/java" >&2
}

build() {
  local started
  started=$(date +%s.%N)
  say "Building. The first build also downloads libraries, and takes a few minutes."
  maven as_caller --quiet -Dquick -Dmaven.test.skip -Dspotless.check.skip \
    --projects cli --also-make package >&2 </dev/null 9<&- ||
    die "The build failed. Fix what Maven reports above, then run this again."
  # A file saved during the build must count as newer than the jar.
  touch --date "@$started" "$JAR"
}
