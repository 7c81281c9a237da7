#!/bin/sh
# OpenClaw, with the Node 24 that it needs.
# INCLUDE node

echo "Installing OpenClaw"
npm install --global --prefix /usr/local --no-audit --no-fund openclaw@2026.9.6
npm cache clean --force
openclaw --version
