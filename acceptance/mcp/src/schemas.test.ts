import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { ListToolsResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { request, send } from "./http.js";
import { installation } from "./installation.js";

interface Schema {
  type?: string;
  description?: string;
  properties?: Record<string, object>;
  required?: string[];
  items?: Schema;
}

const KEYWORDS = ["type", "description", "properties", "required", "items", "enum"];
const ILLUSTRATED = [
  "sandbox_code",
  "sandbox_get",
  "sandbox_report",
  "sandbox_shot",
  "sandbox_input",
];
const TYPES = ["object", "array", "string", "integer", "number", "boolean"];

/** Read-only, destructive, idempotent and open-world. */
const HINTS: Record<string, Record<string, boolean[]>> = {
  "/mcp": {
    sandbox_start: [false, false, false, false],
    sandbox_list: [true, false, true, false],
    sandbox_status: [true, false, true, false],
    sandbox_exec: [false, true, false, true],
    sandbox_procs: [false, true, false, true],
    sandbox_code: [false, true, false, true],
    sandbox_files: [false, true, false, false],
    sandbox_build: [false, true, false, true],
    sandbox_get: [false, false, true, false],
    sandbox_upload: [false, false, false, false],
    sandbox_checkpoint: [false, true, false, false],
    sandbox_wire: [false, true, false, true],
    sandbox_publish_version: [false, false, false, false],
    sandbox_versions: [true, false, true, false],
    sandbox_shot: [false, false, false, true],
    sandbox_input: [false, false, false, true],
    sandbox_scene: [false, true, false, true],
    sandbox_secrets: [false, false, true, false],
    sandbox_environments: [true, false, true, false],
    sandbox_device: [false, false, true, true],
    logs_search: [true, false, true, false],
    logs_errors: [true, false, true, false],
    logs_tail: [true, false, true, false],
    sandbox_takeover: [false, false, false, false],
    sandbox_review: [false, false, false, false],
    sandbox_report: [true, false, true, false],
    sandbox_feedback: [false, false, true, false],
    prompt_sandbox: [false, true, false, true],
    run_sandbox_command: [false, true, false, true],
    sandbox_stop: [false, true, true, false],
  },
  "/mcp/shell": {
    sandbox_create: [false, false, false, false],
    sandbox_list: [true, false, true, false],
    sandbox_get: [true, false, true, false],
    sandbox_expose: [false, false, true, true],
    sandbox_destroy: [false, true, true, false],
    workspace_list: [true, false, true, false],
    bash: [false, true, false, true],
    bash_poll: [false, false, false, false],
    bash_stop: [false, true, true, false],
  },
  "/mcp/jobs": {
    sandbox_create: [false, false, true, false],
    sandbox_get: [true, false, true, false],
    sandbox_execute: [false, false, true, true],
    sandbox_execution: [true, false, true, false],
    sandbox_export: [false, false, true, false],
    sandbox_artifacts: [true, false, true, false],
    sandbox_list: [true, false, true, false],
    sandbox_cancel: [false, true, true, false],
    sandbox_terminate: [false, true, true, false],
  },
};

function assertPlain(schema: Schema, where: string): void {
  for (const keyword of Object.keys(schema)) {
    assert(KEYWORDS.includes(keyword), `${where} uses ${keyword}`);
  }
  assert(TYPES.includes(schema.type ?? ""), `${where} has the type ${schema.type}`);
  if (schema.type === "array") {
    assertPlain(schema.items ?? assert.fail(`${where} has no items`), `${where}[]`);
  }
  for (const name of schema.required ?? []) {
    assert(schema.properties?.[name], `${where} requires the unknown ${name}`);
  }
  for (const [name, property] of Object.entries(schema.properties ?? {})) {
    assertPlain(property, `${where}.${name}`);
  }
}

for (const [path, hints] of Object.entries(HINTS)) {
  const ask = async (method: string) =>
    (await send(request(method), {}, "POST", new URL(path, installation.url))).json().result;
  const { tools } = ListToolsResultSchema.parse(await ask("tools/list"));
  const names = tools.flatMap(({ name, inputSchema, outputSchema }) => [
    name,
    ...Object.keys({ ...inputSchema.properties, ...outputSchema?.properties }),
  ]);

  describe(`the toolset ${path}`, () => {
    test("there are fewer than 40 tools, and their schemas are plain typed objects", () => {
      assert(tools.length > 0 && tools.length < 40);
      for (const { name, inputSchema, outputSchema } of tools) {
        // Clients refuse a result with no structure, as one with an image is, from a tool with a schema.
        assert.equal(
          outputSchema === undefined,
          path === "/mcp" && ILLUSTRATED.includes(name),
          name,
        );
        for (const schema of [inputSchema, outputSchema ?? inputSchema]) {
          assert(schema?.type === "object" && schema.properties, name);
          assertPlain(schema, name);
        }
      }
    });

    test("every tool and parameter is described, within what clients keep", async () => {
      const instructions = (await ask("initialize"))?.instructions;
      for (const text of [instructions, ...tools.map((tool) => tool.description)]) {
        assert(typeof text === "string" && text.length > 0 && text.length <= 2048, `${text}`);
        for (const [mentioned] of text.matchAll(/sandbox_\w+/g)) {
          assert(names.includes(mentioned), `There is no ${mentioned}`);
        }
      }
      for (const tool of tools) {
        for (const [name, parameter] of Object.entries<Schema>(tool.inputSchema.properties ?? {})) {
          assert(parameter.description, `${tool.name}.${name} has no description`);
        }
      }
    });

    test("every tool states all four hints", () => {
      const stated = new Map(
        tools.map(({ name, annotations: is }) => [
          name,
          [is?.readOnlyHint, is?.destructiveHint, is?.idempotentHint, is?.openWorldHint],
        ]),
      );
      for (const [name, four] of stated) {
        assert(four.every((hint) => typeof hint === "boolean") && !(four[0] && four[1]), name);
      }
      for (const [name, expected] of Object.entries(hints)) {
        assert.deepEqual(stated.get(name), expected, name);
      }
    });
  });
}
