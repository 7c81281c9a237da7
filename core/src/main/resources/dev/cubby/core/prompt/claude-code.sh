#!/bin/sh
# One turn of Claude Code, with the prompt on standard input.
set -eu

# Claude Code skips its permission prompts as root only where it is told that it has a sandbox.
export IS_SANDBOX=1 DISABLE_AUTOUPDATER=1
[ -z "${AGENT_MODEL:-}" ] || export ANTHROPIC_MODEL="$AGENT_MODEL"
[ -z "${AGENT_MODEL_URL:-}" ] || export ANTHROPIC_BASE_URL="$AGENT_MODEL_URL"

# shellcheck disable=SC2016 # Claude Code expands these, so the token is in no list of processes.
exec claude --print --continue --dangerously-skip-permissions --mcp-config '{"mcpServers": {"cubby": {
  "type": "http", "url": "${CUBBY_URL}/mcp", "headers": {"Authorization": "Bearer ${CUBBY_API_KEY}"}}}}'
