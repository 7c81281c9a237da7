#!/bin/sh
# Go, from Debian's packages.

apt-get update
apt-get install --yes --no-install-recommends golang-go
go version
