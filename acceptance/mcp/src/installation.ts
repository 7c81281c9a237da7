import assert from "node:assert/strict";

export function variable(name: string): string {
  const value = process.env[name];
  assert(value, `${name} is not set. Run these tests through Maven, as DEVELOPERS.md says.`);
  return value;
}

/** The running Cubby that a Java test started. */
export const installation = {
  url: new URL("/mcp", variable("TEST_URL")),
  key: variable("TEST_KEY"),
  get readKey() {
    return variable("TEST_READ_KEY");
  },
  /** The one port of this machine's loopback that its sandboxes may reach. */
  get gitPort() {
    return Number(variable("TEST_GIT_PORT"));
  },
};
