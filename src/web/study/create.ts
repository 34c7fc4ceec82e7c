import { legacyHookDecode } from "@exodus/bytes/encoding-browser.js";
import { parseDocument, stringify } from "yaml";
import { EXAMPLES, type Example } from "../../server/examples.js";
import type { Limits } from "../../server/limits.js";
import type { Kind, Role, Study } from "../../server/records.js";
import { STUDY_FILE } from "../../server/vocabulary.js";
import { ApiError, get, send, upload } from "../api.js";
import { withValue } from "../form/edit.js";
import { KINDS, size } from "../words.js";
import { withoutFolders } from "./paths.js";
import { type Roles, withFilesPlaced } from "./placements.js";

const MAX_STUDY_BYTES = 4 * 2 ** 20;

const stem = (file: string): string => file.replace(/(.)\.\w+$/, "$1").slice(0, 200);

/** The kind of study that files call for. The card that they were dropped on decides where several would do. */
function kindFor(asked: Kind, roles: readonly Role[]): Kind {
  if (roles.includes("network")) return asked === "park" ? "grid" : asked;
  if (roles.includes("recording") || roles.includes("measurement")) return "sso";
  const isOfSite = roles.includes("rate") || roles.includes("sessions") || (asked === "sso" && roles.includes("meter"));
  return isOfSite ? "park" : asked;
}

/** The least that points a new study at its files. The form asks for the rest, so that nothing is made up. */
function startText(kind: Kind, name: string, files: readonly string[], found: Roles): string {
  // A file that is not recognised goes to the card's own reader, which says what is wrong with it.
  const roles: Roles = Object.keys(found).length > 0 ? found : { [files[0]]: kind === "park" ? "table" : "network" };
  const has = (...wanted: Role[]): boolean => Object.values(roles).some((role) => wanted.includes(role));
  const text = withFilesPlaced(kind, stringify({ kind, name }), files, roles);
  if (kind === "park") return has("rate") ? text : withValue(text, ["tariff"], {});
  if (kind === "grid") return has("meter", "table") ? withValue(text, ["loads"], [{}]) : text;
  return has("network") && !has("recording") ? withValue(text, ["farms"], []) : text;
}

/** A study's text, in UTF-8 or, as Windows tools save it, in UTF-16. */
export async function textOf(source: Blob | Response): Promise<string> {
  return legacyHookDecode(new Uint8Array(await source.arrayBuffer()));
}

/** The first of the files that is itself a study. */
async function studyAmong(files: File[]): Promise<{ file: File; kind: Kind; name: unknown } | undefined> {
  const likely = files.filter(({ name, size }) => /\.(ya?ml|json)$/i.test(name) && size <= MAX_STUDY_BYTES);
  for (const file of likely.sort((a, b) => Number(b.name === STUDY_FILE) - Number(a.name === STUDY_FILE))) {
    const document = parseDocument(await textOf(file));
    const kind = String(document.get("kind") ?? document.get("Kind")).toLowerCase();
    if (Object.hasOwn(KINDS, kind)) return { file, kind: kind as Kind, name: document.get("name") };
  }
  return undefined;
}

/** A browser shows no refusal that comes while it is still sending, so the size is checked here too. */
export async function uploadFiles(study: string, files: readonly File[], { fileBytes }: Limits): Promise<void> {
  for (const file of files) {
    const problem = `The file has ${size(file.size)}, and the limit is ${size(fileBytes)}.`;
    const remedy = "Cut it down to what the study needs.";
    if (file.size > fileBytes) throw new ApiError(413, { file: file.name, problem, remedy });
    await upload(study, file.name, file);
  }
}

export function studyFromExample(kind: Kind, example?: Example): Promise<Study> {
  const name = example ? EXAMPLES[example].title : KINDS[kind].example;
  return send("POST", "studies", { kind, name, example: example ?? true });
}

export async function studyFromFiles(asked: Kind, files: File[], limits: Limits): Promise<Study> {
  const own = await studyAmong(files);
  const first = { kind: own?.kind ?? asked, name: own?.name ? String(own.name).slice(0, 200) : stem(files[0].name) };
  const study = await send<Study>("POST", "studies", first);
  try {
    const others = files.filter((file) => file !== own?.file);
    await uploadFiles(study.id, others, limits);
    // A study.yaml that could not be read is kept, to be corrected in the editor.
    if (others.some((file) => file.name === STUDY_FILE)) return study;
    if (own) {
      const text = await textOf(own.file);
      const flat = withoutFolders(
        text,
        others.map((file) => file.name),
      );
      return await upload(study.id, STUDY_FILE, flat === text ? own.file : flat);
    }
    const roles = await get<Roles>(`studies/${study.id}/roles`);
    const kind = kindFor(asked, Object.values(roles));
    const main = others.find((file) => ["network", "recording", "meter"].includes(roles[file.name])) ?? files[0];
    const name = stem(main.name);
    await send("PATCH", `studies/${study.id}`, { kind, name });
    return await upload(
      study.id,
      STUDY_FILE,
      startText(
        kind,
        name,
        others.map((file) => file.name),
        roles,
      ),
    );
  } catch (error) {
    await send("DELETE", `studies/${study.id}`).catch(() => {});
    throw error;
  }
}
