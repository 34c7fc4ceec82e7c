import { copyFileSync } from "node:fs";
import { bundle } from "./bundle.js";

const FOR_BROWSERS = { minify: true, define: { "process.env.NODE_ENV": '"production"' } };

/** Bundles the script that reports carry, and the studio. */
export async function buildWeb() {
  await bundle({
    ...FOR_BROWSERS,
    entryPoints: ["src/report/browser/main.ts"],
    outfile: "dist/assets/report.js",
    format: "iife",
    banner: {
      js: "/*! Includes Apache ECharts (Apache-2.0, The Apache Software Foundation) and ZRender (BSD-3-Clause). */",
    },
  });
  copyFileSync("src/report/browser/report.css", "dist/assets/report.css");

  await bundle({
    ...FOR_BROWSERS,
    entryPoints: [
      { in: "src/web/main.tsx", out: "studio" },
      { in: "src/web/style/studio.css", out: "studio" },
    ],
    outdir: "dist/web",
    format: "esm",
    banner: {
      js: "/*! Includes Apache ECharts (Apache-2.0), ZRender (BSD-3-Clause), Preact, @exodus/bytes (MIT) and yaml (ISC). */",
    },
  });
  for (const name of ["index.html", "icon.svg"]) copyFileSync(`src/web/${name}`, `dist/web/${name}`);
}
