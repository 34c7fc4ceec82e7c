// The state of a live run, as JSON lines: a header, and then one entry for each measured step.
import { z } from "zod";
import { InputError } from "../../core/errors.js";
import type { Journal, JournalEntry } from "../../park/live/live-run.js";
import { measurementSchema } from "../../park/live/measurement.js";

const KIND = "park control state";
const VERSION = 1;

const headerSchema = z.object({
  stepMinutes: z.number(),
  resources: z.array(z.string()),
  /** The study's name, and each resource's range of power. They tell one site from another. */
  name: z.string().optional(),
  ratings: z.array(z.string()).optional(),
  /** Where the study is, relative to the state, and a hash of its load. They tell unnamed sites apart. */
  source: z.string().optional(),
  loadDigest: z.string().optional(),
  isRenewed: z.boolean(),
  /** A policy that the run trained for itself, as a model file in base64. */
  policy: z.string().optional(),
});

const entrySchema = z.object({
  measurement: measurementSchema.extend({ time: z.iso.datetime({ local: true }) }),
  resourceKw: z.record(z.string(), z.number()),
  spillKw: z.number(),
});

export type ControlState = Journal & z.output<typeof headerSchema>;

export const entryLine = (entry: JournalEntry): string => `${JSON.stringify(entry)}\n`;

export function stateText({ entries, ...header }: ControlState): string {
  return `${JSON.stringify({ kind: KIND, version: VERSION, ...header })}\n${entries.map(entryLine).join("")}`;
}

function jsonOf(line: string): unknown {
  try {
    return JSON.parse(line.trim());
  } catch {
    return undefined;
  }
}

/** Reads a state file's text. A last line that is not whole JSON was cut off by a crash, and is left out. */
export function parseState(text: string, file: string): ControlState {
  const all = text.split(/\r\n?|\n/);
  const [first, ...lines] = all
    .flatMap((line, i) => (line.trim() ? { value: jsonOf(line), line: i + 1 } : []))
    .filter(({ value, line }, i) => i === 0 || value !== undefined || line < all.length);
  const { kind, version } = Object(first?.value);
  if (kind !== KIND)
    throw new InputError("This is not the state of a live run.", "Name a new file for the state.", { file });
  if (typeof version === "number" && version !== VERSION) {
    const problem = `This state has version ${version}, and this Headroom reads version ${VERSION}.`;
    throw new InputError(problem, "Upgrade Headroom, or name a new file for the state.", { file });
  }
  const checked = <T>(schema: z.ZodType<T>, value: unknown, line: number): T => {
    const { success, data } = schema.safeParse(value);
    if (success) return data;
    throw new InputError("This line of the state is damaged.", "Delete it, or restore the file.", { file, line });
  };
  const entries = lines.map(({ value, line }) => checked(entrySchema, value, line));
  checked(z.literal(VERSION), version, first.line);
  return { ...checked(headerSchema, first.value, first.line), entries: entries as JournalEntry[] };
}
