/** The least of three model APIs on which their own CLIs run a turn. */

// biome-ignore lint/suspicious/noExplicitAny: Three vendors' requests, of which little is read.
export type Json = any;
export type Reply = { text: string } | { tool: Json; args: object };

export interface Dialect {
  path: RegExp;
  messages(request: Json): Json[];
  isModels(message: Json): boolean;
  tools(request: Json): Json[];
  events(reply: Reply, id: string): Json[];
}

const anthropic: Dialect = {
  path: /\/v1\/messages(\?|$)/,
  messages: (request) => request.messages,
  isModels: ({ role }) => role === "assistant",
  tools: (request) => request.tools ?? [],
  events(reply, id) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [content_block, delta] =
      "text" in reply
        ? [
            { type: "text", text: "" },
            { type: "text_delta", text: reply.text },
          ]
        : [
            { type: "tool_use", id, name: reply.tool.name, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(reply.args) },
          ];
    return [
      {
        type: "message_start",
        message: { id, type: "message", role: "assistant", model: "mock", content: [], usage },
      },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      {
        type: "message_delta",
        delta: { stop_reason: "text" in reply ? "end_turn" : "tool_use" },
        usage,
      },
      { type: "message_stop" },
    ];
  },
};

const openai: Dialect = {
  path: /\/responses$/,
  messages: (request) => request.input,
  isModels: ({ role, type }) => role === "assistant" || type === "function_call",
  tools: (request) =>
    (request.tools ?? []).flatMap(
      (tool: Json) => tool.tools?.map((each: Json) => ({ ...each, namespace: tool.name })) ?? tool,
    ),
  events(reply, id) {
    const item =
      "text" in reply
        ? {
            type: "message",
            role: "assistant",
            id,
            content: [{ type: "output_text", text: reply.text }],
          }
        : {
            type: "function_call",
            call_id: id,
            name: reply.tool.name,
            namespace: reply.tool.namespace,
            arguments: JSON.stringify(reply.args),
          };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id } },
    ];
  },
};

const google: Dialect = {
  path: /:streamGenerateContent/,
  messages: (request) => request.contents,
  isModels: ({ role }) => role === "model",
  tools: (request) =>
    (request.tools ?? []).flatMap((group: Json) => group.functionDeclarations ?? []),
  events(reply) {
    const part =
      "text" in reply ? reply : { functionCall: { name: reply.tool.name, args: reply.args } };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  },
};

export const DIALECTS = [anthropic, openai, google];
