# shellcheck shell=bash
# SeaweedFS as an S3 server that checks signatures.

start_s3() {
  local home=$TEST_CLUSTER/s3 endpoint=http://$CLUSTER_ADDRESS:8333 bucket=cubby access secret
  access=$(random_secret)
  secret=$(random_secret)
  mkdir -m 700 "$home" "$home/data" "$home/tmp"
  cat >"$home/identities.json" <<END
{"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List", "Tagging"],
  "credentials": [{"accessKey": "$access", "secretKey": "$secret"}]}]}
END
  # It puts sockets in /tmp, whatever TMPDIR says. Its parts that check nothing stay on loopback, and
  # off the ports that a test may want.
  # shellcheck disable=SC2016 # For the inner shell.
  start_daemon s3 unshare --mount sh -c 'mount --bind "$0" /tmp && exec "$@"' "$home/tmp" \
    weed -logtostderr server -dir "$home/data" -ip 127.0.0.1 -ip.bind 127.0.0.1 \
    -master.telemetry=false -master.peers none -master.volumeSizeLimitMB 1024 \
    -volume.port 9334 -volume.max 64 -volume.minFreeSpace 100MiB -filer -filer.port 9335 \
    -s3 -s3.ip.bind "$CLUSTER_ADDRESS" -s3.port 8333 -s3.port.iceberg 0 -s3.iam=false \
    -s3.config "$home/identities.json"

  local signed=(
    answers --aws-sigv4 aws:amz:us-east-1:s3 --user "$access:$secret"
    --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD'
  )
  await "the S3 server" "${signed[@]}" --request PUT "$endpoint/$bucket"
  # The first object makes the bucket's volumes.
  await "the S3 server's volumes" "${signed[@]}" --request PUT --data ready "$endpoint/$bucket/ready"
  "${signed[@]}" --request DELETE "$endpoint/$bucket/ready"
  export_to_commands "TEST_S3_ENDPOINT=$endpoint" "TEST_S3_BUCKET=$bucket" \
    "TEST_S3_ACCESS_KEY=$access" "TEST_S3_SECRET_KEY=$secret"
}
