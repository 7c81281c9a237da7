#!/bin/sh
# One turn of Gemini CLI, with the prompt on standard input.
set -eu

export GEMINI_CLI_TRUST_WORKSPACE=true
[ -z "${AGENT_MODEL:-}" ] || export GEMINI_MODEL="$AGENT_MODEL"
[ -z "${AGENT_MODEL_URL:-}" ] || export GOOGLE_GEMINI_BASE_URL="$AGENT_MODEL_URL"

# Defaults lie under the agent's own settings.json. Gemini CLI expands the variables.
export GEMINI_CLI_SYSTEM_DEFAULTS_PATH="$HOME/.gemini/cubby.json"
mkdir -p "$HOME/.gemini"
cat >"$GEMINI_CLI_SYSTEM_DEFAULTS_PATH" <<'END'
{
  "general": {"enableAutoUpdate": false},
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "mcpServers": {
    "cubby": {"httpUrl": "${CUBBY_URL}/mcp", "headers": {"Authorization": "Bearer ${CUBBY_API_KEY}"}}
  }
}
END

exec gemini --approval-mode yolo --resume latest --prompt ''
