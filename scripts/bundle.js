import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "esbuild";

const NOTICES = "dist/THIRD-PARTY-NOTICES.txt";
const bundled = new Set();

/** Bundles with esbuild, and remembers which packages went in. */
export async function bundle(options) {
  const { metafile } = await build({ bundle: true, metafile: true, ...options });
  for (const input of Object.keys(metafile.inputs)) {
    const folder = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0];
    if (folder) bundled.add(folder);
  }
}

/** Writes the licence and notice of every package that a bundle holds. */
export function writeNotices() {
  const notices = [...bundled].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const files = readdirSync(folder, { withFileTypes: true }).filter(
      (entry) => entry.isFile() && /^(licen[cs]e|notice)/i.test(entry.name),
    );
    const texts = files.map((file) => readFileSync(join(folder, file.name), "utf8").trim());
    return [`===== ${name} ${version} (${license}) =====`, ...texts].join("\n\n");
  });
  mkdirSync(dirname(NOTICES), { recursive: true });
  writeFileSync(NOTICES, `${notices.join("\n\n\n")}\n`);
}
