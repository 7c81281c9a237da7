#!/bin/sh
# Claude Code, from npm.

npm install --global --prefix /usr/local --no-audit --no-fund @anthropic-ai/claude-code@2.1.358
npm cache clean --force
claude --version
