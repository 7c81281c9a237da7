import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "../agent.js";

/** Noise, which no format can make small. */
const NOISE = `<body style="margin: 0"><canvas id=c width=3840 height=2160 style="display: block"></canvas><script>
const pixels = new ImageData(3840, 2160);
let seed = 1;
for (let at = 0; at < pixels.data.length; at++) {
  seed = (seed * 48271) % 2147483647;
  pixels.data[at] = at % 4 === 3 ? 255 : seed & 255;
}
c.getContext("2d").putImageData(pixels, 0, 0);
</script>`;

test("a 4K screenshot is a scaled image block under 1 MB, with no structure", async (t) => {
  const agent = await Agent.connect(t, "2025-11-25");
  const id = await agent.start({ image: "default", size: 4 });
  await agent.call("sandbox_files", { id, action: "write", path: "noise.html", content: NOISE });

  const url = "file:///workspace/noise.html";
  const result = await agent.look("sandbox_shot", { id, url, width: "3840", height: 2160 });

  const [text, image] = result.content;
  assert(text?.type === "text" && image?.type === "image", JSON.stringify(text));
  assert.equal(result.structuredContent, undefined);
  assert(JSON.stringify(result).length < 1_000_000);
  const shot = JSON.parse(text.text);
  assert.deepEqual([shot.ok, shot.width, shot.height], [true, 3840, 2160]);
  assert.match(shot.notice, /scaled to 2000x1125/);
  const whole = Buffer.from(await (await fetch(shot.url)).arrayBuffer());
  assert.equal(whole.readUInt32BE(16), 3840);

  const actions = JSON.stringify([{ type: "Double-Click", x: "10", y: 300, key: "" }]);
  const after = await agent.look("sandbox_input", { id, actions });
  assert.deepEqual(
    after.content.map((block) => block.type),
    ["text", "image"],
  );
});
