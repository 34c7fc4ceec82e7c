// Seeded damage to files, for testing readers: the same seed gives the same damage.
import { InputError } from "../../src/core/errors.js";
import { seededRandom } from "../../src/numerics/random.js";

const EXTREMES = ["0", "-0", "-1", "0.5", "1e-9", "1e-320", "1e9", "-1e9", "1e308", "1e999", "4294967296"];
const WORDS = ["", "NaN", "Infinity", ".inf", ".nan", "null", "true", "x", "[]", "{}", "__proto__", "constructor"];
const TOKEN = /[\p{L}\p{N}_.]+|./gsu;
const NUMBER = /\d+(?:\.\d+)?(?:e[-+]?\d+)?/gi;

const pick = (list, random) => list[random.index(list.length)];

/** Deletes, repeats or swaps items. Half of the edits fall on the first tenth, where headers stand. */
function shuffled(items, random) {
  const place = () => random.index(random.index(2) ? items.length : Math.ceil(items.length / 10));
  const [i, j] = [place(), place()];
  const edits = [
    () => items.toSpliced(i, 1),
    () => items.toSpliced(i, 0, items[i]),
    () => items.with(i, items[j]).with(j, items[i]),
  ];
  return items.length === 0 ? items : pick(edits, random)();
}

function withNumber(text, replacements, random) {
  const found = pick([...text.matchAll(NUMBER)], random);
  if (!found) return text;
  return text.slice(0, found.index) + pick(replacements, random) + text.slice(found.index + found[0].length);
}

const TEXT_EDITS = [
  (text, random) => shuffled(text.split("\n"), random).join("\n"),
  (text, random) => shuffled(text.match(TOKEN) ?? [], random).join(""),
  (text, random) => withNumber(text, EXTREMES, random),
  (text, random) => withNumber(text, [...EXTREMES, ...WORDS], random),
  (text, random) => {
    const at = random.index(text.length);
    return random.index(2)
      ? text.slice(0, at)
      : text.slice(0, at) + String.fromCharCode(random.index(256)) + text.slice(at + 1);
  },
];

const BYTE_EDITS = [
  (bytes, random) => Uint8Array.from(shuffled([...bytes], random)),
  (bytes, random) => bytes.slice(0, random.index(bytes.length)),
  (bytes, random) => {
    const flipped = Uint8Array.from(bytes);
    flipped[random.index(bytes.length)] ^= 1 << random.index(8);
    return flipped;
  },
  (bytes, random) => {
    const at = random.index(bytes.length);
    return Uint8Array.from(bytes).fill(pick([0, 0x7f, 0xff], random), at, at + 4);
  },
];

/** Text or bytes after one to three edits. */
export function mutate(clean, seed) {
  const random = seededRandom(seed);
  const edits = typeof clean === "string" ? TEXT_EDITS : BYTE_EDITS;
  let damaged = clean;
  for (let left = 1 + random.index(3); left > 0; left--) damaged = pick(edits, random)(damaged, random);
  return damaged;
}

/** Text with one number replaced by an extreme one, so that it often still passes a schema. */
export const mutateNumber = (text, seed) => withNumber(text, EXTREMES, seededRandom(seed));

/** The path of the first NaN or infinity in `value`, if there is one. */
export function firstNotFinite(value, path = "result", seen = new Set()) {
  if (typeof value === "number") return Number.isFinite(value) ? undefined : `${path} is ${value}`;
  if (typeof value !== "object" || value === null || seen.has(value)) return undefined;
  seen.add(value);
  const isList = ArrayBuffer.isView(value) || value instanceof Map;
  for (const [key, inner] of isList ? value.entries() : Object.entries(value)) {
    const found = Number.isFinite(inner) ? undefined : firstNotFinite(inner, `${path}.${key}`, seen);
    if (found) return found;
  }
  return undefined;
}

/**
 * Gives `read` damaged copies of `clean`. Each must end in an `InputError` or in a result with only finite numbers,
 * within `maxMs`. Returns how many ended each way. HEADROOM_FUZZ multiplies the runs, for a longer search.
 */
export async function fuzz(clean, read, { runs = 100, firstSeed = 1, maxMs = 5000, damage = mutate } = {}) {
  const counts = { read: 0, refused: 0 };
  for (let seed = firstSeed; seed < firstSeed + runs * Number(process.env.HEADROOM_FUZZ ?? 1); seed++) {
    const input = damage(clean, seed);
    const started = performance.now();
    try {
      const fault = firstNotFinite(await read(input));
      if (fault) throw new Error(fault);
      counts.read++;
    } catch (error) {
      if (!(error instanceof InputError)) throw new Error(`Seed ${seed}: ${error.message}`, { cause: error });
      if (/\bNaN\b|\bundefined\b/.test(error.message) && !/nan|undefined/i.test(input))
        throw new Error(`Seed ${seed} has a broken message: ${error.message}`);
      counts.refused++;
    }
    const ms = performance.now() - started;
    if (ms > maxMs) throw new Error(`Seed ${seed} took ${Math.round(ms)} ms.`);
  }
  return counts;
}
