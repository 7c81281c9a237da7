import assert from "node:assert/strict";
import { test } from "node:test";
import { ListToolsResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { request, send } from "./http.js";

interface Schema {
  type?: string;
  description?: string;
  properties?: Record<string, object>;
  required?: string[];
  items?: Schema;
}

const KEYWORDS = ["type", "description", "properties", "required", "items", "enum"];
const TYPES = ["object", "array", "string", "integer", "number", "boolean"];

const { tools } = ListToolsResultSchema.parse((await send(request("tools/list"))).json().result);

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

test("there are fewer than 40 tools, and their schemas are plain typed objects", () => {
  assert(tools.length > 0 && tools.length < 40);
  for (const { name, inputSchema, outputSchema } of tools) {
    // Clients refuse a result with no structure, as one with an image is, from a tool with a schema.
    assert.equal(outputSchema === undefined, name === "sandbox_get", name);
    for (const schema of [inputSchema, outputSchema ?? inputSchema]) {
      assert(schema?.type === "object" && schema.properties, name);
      assertPlain(schema, name);
    }
  }
});

test("every tool and parameter is described, within what clients keep", async () => {
  const instructions = (await send(request("initialize"))).json().result?.instructions;
  for (const text of [instructions, ...tools.map((tool) => tool.description)]) {
    assert(typeof text === "string" && text.length > 0 && text.length <= 2048, `${text}`);
    for (const [mentioned] of text.matchAll(/sandbox_\w+/g)) {
      assert(
        tools.some((tool) => tool.name === mentioned),
        `There is no ${mentioned}`,
      );
    }
  }
  for (const tool of tools) {
    for (const [name, parameter] of Object.entries<Schema>(tool.inputSchema.properties ?? {})) {
      assert(parameter.description, `${tool.name}.${name} has no description`);
    }
  }
});

test("every tool states all four hints", () => {
  const hints = tools.map(({ name, annotations: is }) => [
    name,
    [is?.readOnlyHint, is?.destructiveHint, is?.idempotentHint, is?.openWorldHint],
  ]);
  assert.deepEqual(Object.fromEntries(hints), {
    sandbox_start: [false, false, false, false],
    sandbox_list: [true, false, true, false],
    sandbox_status: [true, false, true, false],
    sandbox_exec: [false, true, false, true],
    sandbox_build: [false, true, false, true],
    sandbox_procs: [false, true, false, true],
    sandbox_files: [false, true, false, false],
    sandbox_get: [false, false, true, false],
    sandbox_upload: [false, false, false, false],
    sandbox_stop: [false, true, true, false],
  });
});
