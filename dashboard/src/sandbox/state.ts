import type { Sandbox } from "../api/client";
import { useProject } from "../api/project";

export const isOver = ({ endedAt, status }: Sandbox) =>
  endedAt !== undefined || status === "stopping";
export const rests = ({ status }: Sandbox) => status === "frozen" || status === "parked";

/** What the parts of a sandbox's page have in common. */
export function useSandbox(sandbox: Sandbox) {
  const project = useProject();
  const { id } = sandbox;
  return { ...project, id, path: { id }, mayAct: project.may("write") && !isOver(sandbox) };
}
