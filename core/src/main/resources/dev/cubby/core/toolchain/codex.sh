#!/bin/sh
# Codex CLI, from npm.

npm install --global --prefix /usr/local --no-audit --no-fund @openai/codex@0.177.3
npm cache clean --force
codex --version
