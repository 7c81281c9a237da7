# shellcheck shell=bash
# A PostgreSQL server that trades safety for speed.

start_postgresql() {
  local home=$TEST_CLUSTER/postgresql programs password url
  # PostgreSQL refuses to run as root.
  local as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
  programs=$(printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort --version-sort | tail -n 1)
  programs=${programs%/*}
  password=$(random_secret)
  url=postgresql://cubby:$password@$CLUSTER_ADDRESS:5432

  mkdir -m 700 "$home"
  echo "$password" >"$home/password"
  chown -R 65534:65534 "$home"
  "${as_nobody[@]}" "$programs/initdb" --pgdata "$home/data" --username cubby --no-sync \
    --auth scram-sha-256 --pwfile "$home/password" --encoding UTF8 --locale C --lc-ctype C.UTF-8 \
    >>"$TEST_CLUSTER/logs/postgresql.log"
  echo 'host all all all scram-sha-256' >"$home/data/pg_hba.conf"
  # System V memory ends with the IPC namespace, where files in /dev/shm would stay.
  start_daemon postgresql "${as_nobody[@]}" "$programs/postgres" -D "$home/data" \
    -h "$CLUSTER_ADDRESS" -p 5432 -k '' -c dynamic_shared_memory_type=sysv -c fsync=off \
    -c full_page_writes=off -c max_connections=200 -c shared_preload_libraries=pg_stat_statements
  await PostgreSQL "$programs/pg_isready" --quiet --dbname "$url/postgres"
  "$programs/psql" --quiet --no-psqlrc --set ON_ERROR_STOP=1 "$url/postgres" \
    --command 'CREATE DATABASE cubby'
  export_to_commands "TEST_POSTGRES_URL=$url/cubby"
}
