// Puts Debian's programs where Playwright would download its own, so that chromium.launch() works.
const fs = require("node:fs");
const path = require("node:path");
const { registry } = require("playwright-core/lib/coreBundle").registry;

const programs = {
  chromium: "/usr/bin/chromium",
  "chromium-headless-shell": "/usr/bin/chromium",
  ffmpeg: "/usr/bin/ffmpeg",
};

for (const [name, program] of Object.entries(programs)) {
  const expected = registry.findExecutable(name);
  fs.mkdirSync(path.dirname(expected.executablePath()), { recursive: true });
  fs.symlinkSync(program, expected.executablePath());
  for (const marker of ["INSTALLATION_COMPLETE", "DEPENDENCIES_VALIDATED"]) {
    fs.writeFileSync(path.join(expected.directory, marker), "");
  }
}

// Another version's `playwright install` deletes the browsers that no link here claims.
fs.writeFileSync(
  "/opt/playwright/.links/cubby",
  path.dirname(require.resolve("playwright-core/package.json")),
);
