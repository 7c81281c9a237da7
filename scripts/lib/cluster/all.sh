# shellcheck shell=bash
# Loads every part, for scripts/cluster and for the programs that it starts in namespaces.

# shellcheck source=scripts/lib/common.sh
source "$ROOT/scripts/lib/common.sh"
# shellcheck source=scripts/lib/packages.sh
source "$ROOT/scripts/lib/packages.sh"
# shellcheck source=scripts/lib/cluster/layout.sh
source "$ROOT/scripts/lib/cluster/layout.sh"
# shellcheck source=scripts/lib/cluster/processes.sh
source "$ROOT/scripts/lib/cluster/processes.sh"
# shellcheck source=scripts/lib/cluster/install.sh
source "$ROOT/scripts/lib/cluster/install.sh"
# shellcheck source=scripts/lib/cluster/cgroups.sh
source "$ROOT/scripts/lib/cluster/cgroups.sh"
# shellcheck source=scripts/lib/cluster/credentials.sh
source "$ROOT/scripts/lib/cluster/credentials.sh"
# shellcheck source=scripts/lib/cluster/network.sh
source "$ROOT/scripts/lib/cluster/network.sh"
# shellcheck source=scripts/lib/cluster/mirrors.sh
source "$ROOT/scripts/lib/cluster/mirrors.sh"
# shellcheck source=scripts/lib/cluster/control-plane.sh
source "$ROOT/scripts/lib/cluster/control-plane.sh"
# shellcheck source=scripts/lib/cluster/postgresql.sh
source "$ROOT/scripts/lib/cluster/postgresql.sh"
# shellcheck source=scripts/lib/cluster/s3.sh
source "$ROOT/scripts/lib/cluster/s3.sh"
# shellcheck source=scripts/lib/cluster/nodes.sh
source "$ROOT/scripts/lib/cluster/nodes.sh"
# shellcheck source=scripts/lib/cluster/policies.sh
source "$ROOT/scripts/lib/cluster/policies.sh"
# shellcheck source=scripts/lib/cluster/enter.sh
source "$ROOT/scripts/lib/cluster/enter.sh"
# shellcheck source=scripts/lib/cluster/run.sh
source "$ROOT/scripts/lib/cluster/run.sh"
