import assert from "node:assert/strict";

export function variable(name: string): string {
  const value = process.env[name];
  assert(value, `${name} is not set. Run these tests with: mvn verify -Dtest=McpClientsTest`);
  return value;
}

/** The running Cubby that McpClientsTest started. */
export const installation = {
  url: new URL("/mcp", variable("TEST_URL")),
  key: variable("TEST_KEY"),
  readKey: variable("TEST_READ_KEY"),
  /** The one port of this machine's loopback that its sandboxes may reach. */
  gitPort: Number(variable("TEST_GIT_PORT")),
};
