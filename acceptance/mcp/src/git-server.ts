import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFile, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";

const PROJECT = new URL("../project", import.meta.url);

/** Serves the sample project as a git repository on loopback. Returns what ends that. */
export async function serveProject(port: number): Promise<() => void> {
  const folder = mkdtempSync(join(tmpdir(), "cubby-test-"));
  cpSync(PROJECT, folder, { recursive: true });
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const git = (...args: string[]) => execFileSync("git", args, { cwd: folder, env });
  git("init", "--quiet", "--initial-branch=main");
  git("add", ".");
  git("-c", "user.name=Test", "-c", "user.email=test@example.test", "commit", "-m", "Begin");
  git("update-server-info");

  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    readFile(join(folder, ".git", pathname), (error, bytes) => {
      response.writeHead(error ? 404 : 200).end(bytes);
    });
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return () => {
    server.close();
    rmSync(folder, { recursive: true });
  };
}
