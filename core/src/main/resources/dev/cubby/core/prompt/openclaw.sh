#!/bin/sh
# One turn of OpenClaw, with the prompt on standard input.
set -eu

export OPENCLAW_NO_AUTO_UPDATE=1 OPENCLAW_STATE_DIR="${OPENCLAW_STATE_DIR:-$HOME/.openclaw}"
mkdir -p "$OPENCLAW_STATE_DIR"

# Cubby's part is written for each turn. The agent's own file includes it, and wins.
node - >"$OPENCLAW_STATE_DIR/cubby.json" <<'END'
const { AGENT_MODEL: model, AGENT_MODEL_URL: baseUrl, CUBBY_URL } = process.env;
const headers = { Authorization: "Bearer ${CUBBY_API_KEY}" };
const config = {
  agents: { defaults: { workspace: process.cwd(), skipBootstrap: true, model } },
  logging: { consoleLevel: "error" }, // Its other levels would mix with the answer.
  mcp: { servers: { cubby: { url: `${CUBBY_URL}/mcp`, transport: "streamable-http", headers } } },
};
if (baseUrl) {
  const [, provider, id] = /^(anthropic|google|openai)\/(.+)/.exec(model ?? "") ?? [];
  if (!id) {
    console.error("With prompt.model-url, prompt.model must be anthropic/ID, google/ID or openai/ID.");
    process.exit(2);
  }
  const [api, key] = {
    anthropic: ["anthropic-messages", "ANTHROPIC_API_KEY"],
    google: ["google-generative-ai", "GEMINI_API_KEY"],
    openai: ["openai-completions", "OPENAI_API_KEY"],
  }[provider];
  const apiKey = { source: "env", provider: "default", id: key };
  config.models = { providers: { cubby: { baseUrl, api, apiKey, models: [{ id, name: id }] } } };
  config.agents.defaults.model = `cubby/${id}`;
}
console.log(JSON.stringify(config));
END
# shellcheck disable=SC2016 # That is the key's name.
[ -e "$OPENCLAW_STATE_DIR/openclaw.json" ] ||
  echo '{"$include": "./cubby.json"}' >"$OPENCLAW_STATE_DIR/openclaw.json"

# It cannot read a prompt from standard input. The dot keeps final newlines.
prompt=$(cat && echo .)
# The main session would refuse every turn after one that was killed. Cubby keeps the time.
exec openclaw agent --local --agent main --session-key cubby --timeout 0 "--message=${prompt%.}"
