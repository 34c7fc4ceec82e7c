import { readdir, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { z } from "zod";
import { InputError } from "../../core/errors.js";
import { amount, listed } from "../../core/text.js";
import { decodeText, readInput } from "../../formats/files.js";
import { ssoScenarioSchema } from "../../formats/sso/schema.js";
import { MAX_YAML_BYTES, parseYaml } from "../../formats/yaml-document.js";
import { canonical } from "../../formats/yaml-spellings.js";
import { textsIn } from "../../runtime/output/inputs.js";
import { KINDS } from "../command.js";

export interface StudyList {
  readonly folder: string;
  /** From `folder`, with forward slashes, in order. */
  readonly files: readonly string[];
  /** Folders that may hold studies but cannot be read, as phrases for `notAssessed`. */
  readonly unread: readonly string[];
}

const MAX_ENTRIES = 200_000;
const STATES_A_KIND = new RegExp(`\\bkind["']?\\s*:\\s*["']?\\s*(${KINDS.join("|")})\\b`, "i");

/** YAML and JSON files at any depth, but not hidden ones or those in the folder `except`. */
async function documentsIn(folder: string, except: string | undefined, unread: string[]): Promise<string[]> {
  const seen = new Set([await realpath(folder), except && (await realpath(except).catch(() => except))]);
  const [folders, files] = [[""], [] as string[]];
  let count = 0;
  for (const below of folders) {
    const entries = await readdir(join(folder, below), { withFileTypes: true }).catch(({ code }) => {
      unread.push(`any studies in the folder ${below || folder}, which cannot be read (${code})`);
      return [];
    });
    count += entries.length;
    if (count > MAX_ENTRIES) {
      const problem = `This folder holds more than ${amount(MAX_ENTRIES)} files.`;
      throw new InputError(problem, "Give the folder of the studies themselves.", { file: folder });
    }
    for (const entry of entries.filter(({ name }) => !/^(\.|node_modules$)/.test(name))) {
      const [name, path] = [below + entry.name, join(folder, below, entry.name)];
      const target = entry.isSymbolicLink() ? await stat(path).catch(() => entry) : entry;
      if (target.isDirectory()) {
        const real = await realpath(path);
        if (!seen.has(real)) folders.push(`${name}/`);
        seen.add(real);
      } else if (/\.(ya?ml|json)$/i.test(name)) files.push(name);
    }
  }
  return files.sort();
}

const isStudyKind = ([key, value]: [string, unknown]): boolean =>
  canonical(key) === "kind" && KINDS.some((kind) => kind === canonical(String(value)));

/** An `unknown` file is run, and so reported as failed, unless a study names it as its data. */
async function inspect(file: string): Promise<{ role: "study" | "unknown" | "other"; names?: Set<string> }> {
  const isJson = /\.json$/i.test(file);
  try {
    const text = decodeText(await readInput(file, MAX_YAML_BYTES));
    if (!STATES_A_KIND.test(text.normalize("NFKC")) && (isJson || /^(kind: *network|buses:)/m.test(text)))
      return { role: "other" };
    const data = isJson ? JSON.parse(text) : parseYaml(text, file, z.unknown()).data;
    if (Object.entries(data ?? {}).some(isStudyKind)) return { role: "study", names: textsIn(data) };
    return { role: isJson || data?.buses || ssoScenarioSchema.safeParse(data).success ? "other" : "unknown" };
  } catch {
    // JSON that is too large for a study is data. Any other file that cannot be read may be a study.
    const bytes = (await stat(file).catch(() => undefined))?.size ?? 0;
    return { role: isJson && bytes > MAX_YAML_BYTES ? "other" : "unknown" };
  }
}

/** The studies in a folder, broken ones included, or the one study that `source` is. */
export async function findStudies(source: string, out: string | undefined): Promise<StudyList> {
  const found = await stat(source).catch(() => {
    throw new InputError("There is no such folder or study.", "Check the path.", { file: source });
  });
  if (!found.isDirectory()) return { folder: resolve(dirname(source)), files: [basename(source)], unread: [] };

  const folder = resolve(source);
  const unread: string[] = [];
  const roles = new Map<string, string>();
  const named = new Set<string>();
  for (const file of await documentsIn(folder, out, unread)) {
    const { role, names = [] } = await inspect(join(folder, file));
    roles.set(file, role);
    for (const name of names) if (/\.(ya?ml|json)$/i.test(name)) named.add(resolve(folder, dirname(file), name));
  }
  const files = [...roles]
    .filter(([file, role]) => role === "study" || (role === "unknown" && !named.has(join(folder, file))))
    .map(([file]) => file);
  if (files.length === 0) {
    const remedy = `A study is a YAML or JSON file whose \`kind\` is ${listed(KINDS, "or")}. \`headroom init\` writes one.`;
    throw new InputError("There is no study in this folder.", remedy, { file: source });
  }
  return { folder, files, unread };
}
