// Compiles each `src/PATH/assembly/index.ts` to a module that `import code from "#wasm/PATH"` finds.
// The bytes are part of the module, so the studies read no file to load them.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { setFlagsFromString } from "node:v8";

const FLAGS = ["-O3", "--noAssert", "--runtime", "stub", "--enable", "simd", "--importMemory", "--use", "abort="];
// Warning 112 is about vectors passed to JavaScript, but is also given for those passed between the files of a kernel.
const QUIET = ["--disableWarning", "112"];
const CACHE = "node_modules/.cache/kernels";

async function compile(folder) {
  // The compiler is itself WebAssembly, and runs too briefly to gain from being optimised.
  setFlagsFromString("--liftoff-only");
  const { default: asc } = await import("assemblyscript/asc");
  let bytes;
  const { error } = await asc.main([join(folder, "index.ts"), "--outFile", "kernels.wasm", ...FLAGS, ...QUIET], {
    stderr: process.stderr,
    writeFile(_name, content) {
      bytes = content;
    },
  });
  if (error) throw error;
  return Buffer.from(bytes).toString("base64");
}

function write(file, text) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

export async function buildKernels() {
  const paths = readdirSync("src", { recursive: true }).map((path) => join("src", path));
  // One kernel may import another, so a change to any compiles them all.
  const sources = paths.filter((path) => basename(dirname(path)) === "assembly").sort();
  const hash = createHash("sha256").update(FLAGS.join());
  for (const file of ["node_modules/assemblyscript/package.json", ...sources]) hash.update(readFileSync(file));
  const cache = join(CACHE, hash.digest("hex"));
  for (const folder of new Set(sources.map(dirname))) {
    const cached = join(cache, folder, "base64");
    if (!existsSync(cached)) write(cached, await compile(folder));
    const code = `export default new WebAssembly.Module(Buffer.from("${readFileSync(cached)}", "base64"));\n`;
    write(join("dist/wasm", `${relative("src", dirname(folder))}.js`), code);
  }
}
