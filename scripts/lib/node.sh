# shellcheck shell=bash
# A newer Node.js than the build needs, for the suites outside CI.

NODE_VERSION=24.16.0

# Leaves its path in $NODE.
find_or_install_node() {
  local major=${NODE_VERSION%%.*} prefix=$CALLER_HOME/.cache/cubby/conda-node-$NODE_VERSION
  if (($(node --print 'parseInt(process.versions.node)') >= major)); then
    NODE=$(command -v node)
    return
  fi
  NODE=$prefix/bin/node
  [[ ! -x $NODE ]] || return 0
  has_program micromamba ||
    die "This needs Node.js $major or later. Put one on the PATH, or micromamba to install one with."
  say "Installing Node.js $NODE_VERSION from conda-forge into $prefix"
  as_caller micromamba create --quiet --yes --prefix "$prefix" --override-channels \
    --channel conda-forge "nodejs=$NODE_VERSION" >&2
}
