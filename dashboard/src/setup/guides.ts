/** The pages of the manual that Setup links to, by their file's name. */
export const GUIDES = {
  dashboard: "The dashboard",
  reviews: "Reviews and takeovers",
  members: "Members and projects",
  connect: "Connectors and tunnels",
  secrets: "Secrets",
  network: "Network",
  accounting: "Credits, audit and metrics",
  running: "Running Cubby",
  mcp: "MCP",
  api: "REST API",
  sdks: "SDKs",
  cli: "Command line",
  previews: "Previews",
  checkpoints: "Undo",
  jobs: "Jobs",
  security: "Security",
};
