#!/bin/sh
# Rust with cargo, clippy and rustfmt, from Debian's packages.

apt-get update
apt-get install --yes --no-install-recommends cargo rust-clippy rustc rustfmt
cargo --version
