#!/bin/sh
# Gemini CLI, from npm.

npm install --global --prefix /usr/local --no-audit --no-fund @google/gemini-cli@0.72.0
npm cache clean --force
gemini --version
