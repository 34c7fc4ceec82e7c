import { maximum, mean, minimum } from "../../numerics/vectors.js";
import { placeOfTag, pointTagOf, withoutPointId } from "./point-tags.js";
import type { Channel } from "./recording.js";

/** `voltage` and `current` are magnitudes, or point-on-wave samples. */
export type Quantity =
  | "voltage"
  | "voltageAngle"
  | "current"
  | "currentAngle"
  | "activePower"
  | "reactivePower"
  | "frequency"
  | "rocof"
  | "status"
  | "other";

/** What a channel's name and unit say that it measures, and where. */
export interface Label {
  readonly quantity: Quantity;
  /** The name without the words for the quantity and the phase: a plant, bus or line. It may be empty. */
  readonly place: string;
  /** `a`, `b` or `c`, or empty for the positive sequence. */
  readonly phase: string;
}

const WORDS: readonly (readonly [RegExp, Quantity])[] = [
  [/^([vu](m|mag|ph?m|rms|1|\+|[abc]n?m?|l[123])?|volt(age)?s?)$/i, "voltage"],
  [/^(i(m|mag|ph?m|rms|1|\+|[abc]m?|l[123])?|curr(ent)?s?)$/i, "current"],
  [/^[vu](ang(le)?|ph?a|[abc]a)$/i, "voltageAngle"],
  [/^i(ang(le)?|ph?a|[abc]a)$/i, "currentAngle"],
  [/^(p|mw)$/i, "activePower"],
  [/^(q|mvar)$/i, "reactivePower"],
  [/^(f|fq|freq(uency)?)$/i, "frequency"],
  [/^(df|dfdt|df\/dt|dfreq|rocof)$/i, "rocof"],
  [/^(stat(us)?|flags?|quality|soc|fracsec)$/i, "status"],
];
const ANGLE = /^(ang(le)?|phi|theta)$/i;
const MAGNITUDE = /^(mag(nitude)?|rms)$/i;
const SEPARATORS = /([\s_:.]+-?)/;

/** Each quantity's units, with their factor to kV, kA, MW or radians. */
const UNITS: readonly (readonly [RegExp, Quantity, number])[] = [
  [/^kv$/i, "voltage", 1],
  [/^v(olts?)?$/i, "voltage", 1e-3],
  [/^ka$/i, "current", 1],
  [/^a(mps?|mperes?)?$/i, "current", 1e-3],
  [/^mw$/i, "activePower", 1],
  [/^kw$/i, "activePower", 1e-3],
  [/^w$/i, "activePower", 1e-6],
  [/^mvar$/i, "reactivePower", 1],
  [/^kvar$/i, "reactivePower", 1e-3],
  [/^var$/i, "reactivePower", 1e-6],
  [/^hz$/i, "frequency", 1],
  [/^hz\/s(ec)?$/i, "rocof", 1],
  [/^(deg(\.|rees?)?|°|\uFFFD)$/i, "voltageAngle", Math.PI / 180],
  [/^rad(\.|ians?)?$/i, "voltageAngle", 1],
];

/** The factor from a unit to kV, kA, MW, Mvar or radians. Per unit and unknown units have none. */
export const unitFactor = (unit: string): number | undefined => UNITS.find(([spelling]) => spelling.test(unit))?.[2];

export const isAngle = (quantity: Quantity): boolean => quantity === "voltageAngle" || quantity === "currentAngle";

const angleOf = (quantity: Quantity | undefined): Quantity =>
  quantity === "current" || quantity === "currentAngle" ? "currentAngle" : "voltageAngle";

const quantityOf = (word: string): Quantity | undefined => WORDS.find(([spelling]) => spelling.test(word))?.[1];

/** Whether a header cell names only a quantity, as `VM` and `Voltage Angle (deg)` do. */
export function isQuantityWord(cell: string): boolean {
  const words = cell.replace(/[([].*/s, "").match(/[^\s_:.]+/g) ?? [];
  return words.length > 0 && words.every((word) => quantityOf(word) || ANGLE.test(word) || MAGNITUDE.test(word));
}

function labelOf({ name, unit }: Channel): Label & { word: string } {
  const parts = withoutPointId(name)
    .replace(/(voltage|current)(magnitude|angle)/i, "$1_$2")
    .replace(/-([vi]\w*)-(mag|ang)$/i, "_$1_$2")
    .split(SEPARATORS);
  // In `vm_F` the quantity leads, and in `Plant F VM` it ends the name.
  const leads = quantityOf(parts[0]) !== undefined && parts[1] === "_";
  const at = leads ? 0 : parts.findLastIndex(quantityOf);
  const word = parts[at] ?? "";
  const named = quantityOf(word);
  const byUnit = UNITS.find(([spelling]) => spelling.test(unit))?.[1];
  const saysAngle = byUnit === "voltageAngle" || parts.some((part) => ANGLE.test(part));
  const place = parts
    .map((part, k) => (k === at || ANGLE.test(part) || MAGNITUDE.test(part) ? "" : part))
    .join("")
    .replace(/^[\s_:.-]+|[\s_:.-]+$/g, "");
  const phase = /^[vui]([abc])[nma]?$/i.exec(word)?.[1] ?? "abc"[Number(/^[vui]l(\d)$/i.exec(word)?.[1]) - 1] ?? "";
  return {
    quantity: saysAngle ? angleOf(named) : (byUnit ?? named ?? "other"),
    place,
    phase: phase.toLowerCase(),
    word,
  };
}

/** What the values of a channel without a telling name or unit show: an angle that wraps, or the grid's frequency. */
function quantityShownBy({ values }: Channel): Quantity {
  const present = values.filter((value) => !Number.isNaN(value));
  const [low, high] = [minimum(present), maximum(present)];
  for (const turn of [360, 2 * Math.PI]) {
    const isOneTurn =
      Math.abs((high - low) / turn - 1) < 0.03 && [0, turn].some((it) => Math.abs(low + high - it) < 0.03 * turn);
    const steps = isOneTurn ? present.subarray(1).map((value, n) => Math.abs(value - present[n]) / turn) : [];
    const isSmooth = steps.filter((step) => step > 0.1 && step < 0.9).length <= 0.01 * steps.length;
    if (isSmooth && steps.some((step) => step > 0.9)) return "voltageAngle";
  }
  const live = present.filter(Boolean);
  const isNear = (hz: number): boolean =>
    Math.abs(mean(live) - hz) < 0.1 && live.every((value) => Math.abs(value - hz) < 0.3);
  return [50, 60].some(isNear) ? "frequency" : "other";
}

/** Labels the channels. `VA` and `IA` are angles where `VM` or `IM` of the same place exists, and otherwise phase A. */
export function labelsOf(channels: readonly Channel[]): Label[] {
  const hasDevices = channels.some(({ name }) => pointTagOf(name, false));
  const tags = channels.map(({ name }) => pointTagOf(name, hasDevices));
  const labels = channels.map((channel, c) => {
    const tag = tags[c];
    if (tag) return { quantity: tag.quantity, place: placeOfTag(tag, tags), phase: tag.phase, word: "" };
    const label = labelOf(channel);
    return label.quantity === "other" && !channel.unit ? { ...label, quantity: quantityShownBy(channel) } : label;
  });
  const words = new Set(labels.map(({ word, place }) => `${word.toLowerCase()} ${place}`));
  const hasPhaseB = (letter: string, place: string): boolean => words.has(`${letter}b ${place}`);
  return labels.map(({ word, ...label }) => {
    const letter = /^([vui])a$/.exec(word.toLowerCase())?.[1];
    const isPolar = letter && words.has(`${letter}m ${label.place}`) && !hasPhaseB(letter, label.place);
    return isPolar ? { ...label, quantity: angleOf(label.quantity), phase: "" } : label;
  });
}
