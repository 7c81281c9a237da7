export { Cubby } from "./cubby.js";
export type { OutputChunk } from "./execution.js";
export { ExecutionClient } from "./execution.js";
export { PromptClient } from "./prompt.js";
export type { CdpConnection } from "./sandbox.js";
export { SandboxClient } from "./sandbox.js";
export type { Options, Schemas } from "./transport.js";
export { CubbyError } from "./transport.js";
