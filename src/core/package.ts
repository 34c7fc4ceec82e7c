import { createRequire } from "node:module";

/** A file of the installed package, by its path from the root. The same from the source, the library and a bundle. */
export function packageFile(path: string): URL {
  return new URL(`../../${path}`, import.meta.url);
}

export const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };
