import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

const SRC = resolve("src");

/** Resolves a test's import of the source to the built file, which Node then loads itself, without a transform. */
const built = {
  name: "built",
  enforce: "pre",
  resolveId(id, importer) {
    if (!importer || !id.startsWith(".")) return;
    const path = relative(SRC, resolve(dirname(importer), id));
    const file = join(resolve("dist"), path);
    if (!path.startsWith("..") && existsSync(file)) return file;
  },
};

/** These replace a module, which only works on transformed source in a process of its own. */
const MOCKING = ["src/park/resources/open-model.test.ts", "test/processes.test.ts"];

/** Starts the slow files first, so that no core waits for one at the end. */
class SlowFirst extends BaseSequencer {
  async sort(files) {
    const kinds = [/test.docs\./, /test.(studio|queue|server)/, /test[\\/][^\\/]+$/, /./];
    const rank = ({ moduleId }) => kinds.findIndex((kind) => kind.test(moduleId));
    return (await super.sort(files)).sort((a, b) => a.project.name.localeCompare(b.project.name) || rank(a) - rank(b));
  }
}

const common = {
  setupFiles: ["test/support/setup.ts"],
  testTimeout: 180_000,
  hookTimeout: 180_000,
  restoreMocks: true,
  unstubEnvs: true,
};

export default defineConfig({
  test: {
    reporters: ["default", "./test/support/skips.js"],
    // Most tests wait for a process of their own, so no core is kept free for the runner.
    maxWorkers: "100%",
    sequence: { sequencer: SlowFirst },
    globalSetup: ["test/support/scratch-root.js"],
    projects: [
      {
        plugins: [built],
        test: {
          ...common,
          name: "built",
          include: ["src/**/*.test.ts", "test/**/*.test.ts"],
          exclude: MOCKING,
          // Files share a process, so the modules are loaded and optimised once.
          isolate: false,
          server: { deps: { external: [/\/dist\//] } },
        },
      },
      { test: { ...common, name: "source", include: MOCKING } },
    ],
  },
});
