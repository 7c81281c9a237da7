import { spawn } from "node:child_process";
import { once } from "node:events";
import type { TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";

/** Longer than the replicas take to open a port that another has exposed. */
const CONVERGE_MS = 2000;

/** The port on this machine that leads to an exposed one: in a cluster, kubectl's. */
export async function throughTheCluster(test: TestContext, port: number): Promise<number> {
  const namespace = process.env.TEST_NAMESPACE;
  if (!namespace) return port;
  // kubectl ends if its first connection is refused, so there is no condition to wait for.
  await setTimeout(CONVERGE_MS);
  const kubectl = spawn("kubectl", [
    "-n",
    namespace,
    "port-forward",
    "deployment/cubby",
    `:${port}`,
  ]);
  test.after(() => kubectl.kill());
  const [line] = await once(kubectl.stdout, "data");
  return Number(/127\.0\.0\.1:(\d+)/.exec(String(line))?.[1]);
}
