// Bundles the application, the guides and the capture script for the server's jar.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { marked } from "marked";

const OUT = "target/classes/dev/cubby/dashboard";
const DOCS = "../docs";
const common = { bundle: true, minify: true, target: "es2022", logLevel: "warning" };

/** `import guides from "cubby:guides"` gives each page of the manual as HTML, by its name. */
const guides = {
  name: "guides",
  setup(plugin) {
    plugin.onResolve({ filter: /^cubby:guides$/ }, () => ({ path: "guides", namespace: "guides" }));
    plugin.onLoad({ filter: /./, namespace: "guides" }, () => {
      const pages = readdirSync(DOCS)
        .filter((name) => name.endsWith(".md"))
        .map((name) => [basename(name, ".md"), render(readFileSync(join(DOCS, name), "utf8"))]);
      return { contents: JSON.stringify(Object.fromEntries(pages)), loader: "json" };
    });
  },
};

/** Links between pages stay links, and headings get the anchors that those name. */
function render(markdown) {
  const anchor = (title) =>
    title
      .replace(/<[^>]*>|&[^;]*;|[^\w -]/g, "")
      .replaceAll(" ", "-")
      .toLowerCase();
  return marked
    .parse(markdown)
    .replace(/<img [^>]*>/g, "")
    .replace(/<a href="\.\.\/[^"]*">(.*?)<\/a>/g, "$1")
    .replace(/href="([\w-]+)\.md/g, 'href="$1')
    .replaceAll('href="openapi.json"', 'href="/v1/openapi.json"')
    .replace(/<(pre|table)>/g, '<$1 tabindex="0">')
    .replace(
      /<(h[23])>(.*?)<\/\1>/g,
      (_, tag, title) => `<${tag} id="${anchor(title)}">${title}</${tag}>`,
    );
}

rmSync(OUT, { recursive: true, force: true });
mkdirSync(OUT, { recursive: true });

const { metafile } = await build({
  ...common,
  entryPoints: ["src/main.tsx", "src/theme-first.ts", "src/icon.svg"],
  outdir: `${OUT}/assets`,
  publicPath: "/assets",
  entryNames: "[name]-[hash]",
  format: "esm",
  splitting: true,
  metafile: true,
  loader: { ".woff2": "file", ".svg": "copy" },
  plugins: [guides],
});
await build({ ...common, entryPoints: ["src/review/capture.ts"], outdir: OUT, format: "iife" });

const assets = Object.keys(metafile.outputs);
for (const path of assets.filter((name) => /\.(js|css)$/.test(name))) {
  writeFileSync(`${path}.gz`, gzipSync(readFileSync(path), { level: 9 }));
}
const page = readFileSync("src/index.html", "utf8").replace(
  /"([\w-]+)\.(js|css|svg)"/g,
  (_, name, type) => {
    const built = assets
      .map((path) => basename(path))
      .find((file) => file.startsWith(`${name}-`) && file.endsWith(type));
    return `"/assets/${built}"`;
  },
);
writeFileSync(`${OUT}/index.html`, page);
