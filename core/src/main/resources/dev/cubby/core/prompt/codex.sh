#!/bin/sh
# One turn of Codex, with the prompt on standard input.
set -eu

export CODEX_HOME="${CODEX_HOME:-$HOME/.codex}"
export CODEX_API_KEY="${CODEX_API_KEY:-${OPENAI_API_KEY:-}}"
mkdir -p "$CODEX_HOME"

# A profile lies over the agent's own config.toml.
{
  [ -z "${AGENT_MODEL_URL:-}" ] || cat <<END
model_provider = "cubby"

[model_providers.cubby]
name = "prompt.model-url"
base_url = "$AGENT_MODEL_URL"
wire_api = "responses"
env_key = "CODEX_API_KEY"
END
  cat <<END

[mcp_servers.cubby]
url = "$CUBBY_URL/mcp"
bearer_token_env_var = "CUBBY_API_KEY"
END
} >"$CODEX_HOME/cubby.config.toml"

exec codex exec --profile cubby --skip-git-repo-check --dangerously-bypass-approvals-and-sandbox \
  ${AGENT_MODEL:+--model "$AGENT_MODEL"} resume --last -
