# shellcheck shell=bash disable=SC2034 # The launcher reads these.
# What differs when the launcher is a package's: it has its Java, and nothing to build.

JAR=$ROOT/app/cubby.jar
JDK=$ROOT/java
BUILD_NEEDS=()

find_jdk() { :; }
is_stale() { return 1; }
