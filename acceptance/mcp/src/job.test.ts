import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { Agent, revisions } from "./agent.js";
import { serveProject } from "./git-server.js";
import { installation, variable } from "./installation.js";

const GIT = { host: variable("TEST_GIT_HOST"), port: installation.gitPort };

describe("an agent's whole job", { concurrency: true }, () => {
  let endGitServer: () => void;
  before(async () => {
    endGitServer = await serveProject(GIT.port);
  });
  after(() => endGitServer());

  for (const revision of revisions) {
    test(`clones, installs, builds, serves, edits and stops, in ${revision}`, async (t) => {
      const agent = await Agent.connect(t, revision);
      assert.match(agent.instructions, /sandbox_list/);
      const goal = "Change the greeter's greeting";
      const id = await agent.start({ goal });
      const inProject = { cwd: "greeter" };

      const clone = await agent.run(id, `git clone http://${GIT.host}:${GIT.port} greeter`, {
        note: "Get the code",
      });
      const apt = await agent.run(id, "apt-get install -y hello");
      const npm = await agent.run(id, "npm install --no-audit", inProject);
      const build = await agent.run(id, "npm run build", inProject);

      const server = await agent.call("sandbox_exec", {
        id,
        cmd: "npm start",
        readyPort: 3000,
        ...inProject,
      });
      assert.deepEqual([server.status, server.ready], ["running", true]);
      const fetchPage = async () => (await agent.run(id, "curl -fsS localhost:3000/page")).stdout;
      assert.equal(await fetchPage(), "Built in 1 minute\n");

      const source = { id, path: "greeter/build.js" };
      const { content } = await agent.call("sandbox_files", { ...source, action: "read" });
      assert.match(content, /Built in/);
      await agent.call("sandbox_files", { ...source, action: "edit", old: "Built", new: "Baked" });
      await agent.run(id, "npm run build", inProject);
      assert.equal(await fetchPage(), "Baked in 1 minute\n");
      assert.match((await agent.run(id, "git diff", inProject)).stdout, /^\+.*Baked in/m);

      const dist = await agent.call("sandbox_files", { id, action: "list", path: "greeter/dist" });
      assert.deepEqual(
        dist.entries.map(({ name, type, size, mode }) => [name, type, size, mode]),
        [["page.txt", "file", 18, "0644"]],
      );

      const stopped = await agent.call("sandbox_procs", { id, action: "stop", bgId: server.bgId });
      assert.equal(stopped.status, "stopped");
      assert.match(stopped.stdout, /GET \/page\nGET \/page\n/);
      const refused = await agent.call("sandbox_exec", { id, cmd: "curl localhost:3000" });
      assert.equal(refused.exitCode, 7);

      const status = await agent.call("sandbox_status", { id });
      const step = ({ stepId }: { stepId: string }) =>
        status.steps.find((each) => each.id === stepId) ?? assert.fail(`No step ${stepId}`);
      assert.equal(status.goal, goal);
      assert.equal(step(clone).note, "Get the code");
      assert.deepEqual(step(clone).hosts, [{ ...GIT, allowed: true }]);
      for (const { hosts } of [step(apt), step(npm)]) {
        assert(hosts.length > 0 && hosts.every((host) => host.allowed), JSON.stringify(hosts));
      }
      assert.deepEqual([step(build).ok, step(build).hosts], [true, []]);
      assert.equal(step(refused).ok, false);

      const dryRun = await agent.call("sandbox_stop", { id, dryRun: true });
      assert.equal(dryRun.status, "ready");
      assert.match(dryRun.wouldLose ?? "", /file/);
      assert.equal((await agent.call("sandbox_stop", { id })).status, "terminated");
      assert.equal((await agent.refusal("sandbox_exec", { id, cmd: "true" })).code, "ended");
      const log = await agent.call("sandbox_procs", { id, action: "read", bgId: server.bgId });
      assert.equal(log.stdout, stopped.stdout);

      // The other tests' sandboxes can fill several pages meanwhile.
      const isListed = async (all: boolean, cursor?: string): Promise<boolean> => {
        const page = await agent.call("sandbox_list", { all, cursor });
        const found = page.sandboxes.some((each) => each.id === id);
        return found || (page.cursor !== undefined && (await isListed(all, page.cursor)));
      };
      assert.deepEqual([await isListed(false), await isListed(true)], [false, true]);
    });
  }
});
