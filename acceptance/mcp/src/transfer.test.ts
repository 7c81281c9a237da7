import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { describe, test } from "node:test";
import { Agent, revisions } from "./agent.js";

/** Writes a PNG of noise, which takes about three bytes a pixel. */
const DRAW = `python3 - "$NAME" "$SIDE" <<'END'
import random, struct, sys, zlib
side = int(sys.argv[2])
noise = random.Random(1)
def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
rows = b"".join(b"\\0" + noise.randbytes(3 * side) for _ in range(side))
open(sys.argv[1], "wb").write(
    b"\\x89PNG\\r\\n\\x1a\\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b""))
END`;

for (const revision of revisions) {
  describe(`moving files by link, in ${revision}`, () => {
    test("what is uploaded can be handed back, also after the sandbox has ended", async (t) => {
      const agent = await Agent.connect(t, revision);
      const id = await agent.start();
      const { url } = await agent.call("sandbox_upload", { id, path: "in/data.csv" });
      assert.equal((await fetch(url, { method: "PUT", body: "a,b\n" })).status, 200);

      const got = await agent.call("sandbox_get", { id, path: "in/data.csv", paths: null });
      assert.equal(got.bytes, 4);
      assert.equal(got.sha256, createHash("sha256").update("a,b\n").digest("hex"));
      let several = await agent.call("sandbox_get", { id, paths: '["in", "none"]', waitSec: 0 });
      while (several.stillRunning) {
        several = await agent.call("sandbox_get", { id, exportId: several.exportId });
      }
      assert.deepEqual(
        [several.artifacts.map((each) => each.path), several.failed.map((each) => each.path)],
        [["/workspace/in"], ["/workspace/none"]],
      );

      await agent.call("sandbox_stop", { id });
      const later = await agent.call("sandbox_get", { id, path: "in/data.csv" });
      assert.equal(later.artifactId, got.artifactId);
      assert.equal(await (await fetch(later.url)).text(), "a,b\n");
      const problem = await agent.refusal("sandbox_get", { id, path: "other" });
      assert.match(problem.message, /These were exported: .*\/workspace\/in\/data\.csv/);
    });

    test("real images come inline while the reply stays under 1 MB", async (t) => {
      const agent = await Agent.connect(t, revision);
      const id = await agent.start();
      await agent.run(id, DRAW, { env: { NAME: "chart", SIDE: "490" } });
      await agent.run(id, DRAW, { env: { NAME: "large.png", SIDE: "510" } });
      await agent.run(id, "cp chart again.png; head -c 5000 chart > cut.png; echo no > text.png");

      const paths = ["large.png", "cut.png", "text.png", "chart", "again.png"];
      const reply = await agent.look("sandbox_get", { id, paths });
      const [text, image, ...others] = reply.content;
      assert(text?.type === "text" && image?.type === "image");
      assert.deepEqual([others, reply.structuredContent], [[], undefined]);
      assert(JSON.stringify(reply).length < 1_000_000);
      assert.equal(image.mimeType, "image/png");
      assert.equal(
        createHash("sha256").update(image.data, "base64").digest("hex"),
        JSON.parse(text.text).artifacts[3].sha256,
      );
    });
  });
}
