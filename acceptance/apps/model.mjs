// A stand-in for the APIs of Anthropic, OpenAI and Google: node model.mjs PORT KEY
// Told "Run task N", it has the agent's shell add N to a file and call Cubby, and then reports
// what came of that. Told "Run task 0", it never answers.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const [port, key] = process.argv.slice(2);

/** @typedef {{ say: string } | { run: string, id: string }} Move */

/** @param {string} body @returns {Move | undefined} */
function decide(body) {
  const tasks = [...new Set([...body.matchAll(/Run task (\d)/g)].map(([, task]) => task))];
  const task = tasks.at(-1);
  if (task === "0") return undefined;
  const outcome = new RegExp(`outcome ${task}: (notes=\\d* api=\\d*)`).exec(body)?.[1];
  if (outcome || !task) {
    return { say: `${outcome} history=${tasks.join("")}` };
  }
  const call = `curl -s -o /dev/null -w '%{http_code}' -H "Authorization: Bearer $CUBBY_API_KEY" "$CUBBY_URL/v1/sandboxes"`;
  return {
    run: `printf ${task} >>notes; printf 'outcome ${task}: notes='; cat notes; printf ' api='; ${call}`,
    id: `call_${task}`,
  };
}

/** @param {Move} move @param {string} tool */
function anthropic(move, tool) {
  const [content_block, delta] =
    "say" in move
      ? [
          { type: "text", text: "" },
          { type: "text_delta", text: move.say },
        ]
      : [
          { type: "tool_use", id: move.id, name: tool, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify({ command: move.run }) },
        ];
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: `msg_${Date.now()}`, role: "assistant", model: "mock", content: [], usage };
  return [
    { type: "message_start", message: { type: "message", ...message } },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    {
      type: "message_delta",
      delta: { stop_reason: "say" in move ? "end_turn" : "tool_use" },
      usage,
    },
    { type: "message_stop" },
  ];
}

/** @param {Move} move */
function openAi(move) {
  const item =
    "say" in move
      ? { type: "message", role: "assistant", content: [{ type: "output_text", text: move.say }] }
      : {
          type: "function_call",
          call_id: move.id,
          name: "exec_command",
          arguments: JSON.stringify({ cmd: move.run }),
        };
  const response = { id: `resp_${Date.now()}` };
  return [
    { type: "response.created", response },
    { type: "response.output_item.done", item },
    { type: "response.completed", response },
  ];
}

/** @param {Move} move */
function google(move) {
  const part =
    "say" in move
      ? { text: move.say }
      : { functionCall: { name: "run_shell_command", args: { command: move.run } } };
  return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
}

createServer(async (request, response) => {
  const body = await text(request);
  const url = request.url ?? "";
  const move = decide(body);
  console.log(request.method, url, JSON.stringify(move));
  if (!request.rawHeaders.some((value) => value.endsWith(key ?? ""))) {
    response.writeHead(401).end();
  } else if (!/\/messages(\?|$)|\/responses$|:streamGenerateContent/.test(url)) {
    response.writeHead(404).end();
  } else if (move) {
    const events = url.includes("/messages")
      ? anthropic(move, body.includes('"name":"Bash"') ? "Bash" : "exec")
      : url.includes("/responses")
        ? openAi(move)
        : google(move);
    response.writeHead(200, { "Content-Type": "text/event-stream" });
    for (const event of events) {
      response.write(
        `${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
      );
    }
    response.end();
  }
}).listen(Number(port), "127.0.0.1");
