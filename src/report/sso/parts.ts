import { amount, listed, percent } from "../../core/text.js";
import { argMax, maximum, minimum } from "../../numerics/vectors.js";
import { outageName } from "../../sso/lines.js";
import { DAMPED_SIGMA, GROWING_SIGMA, type Mode, sigmaText } from "../../sso/modes/mode.js";
import type { Scenario } from "../../sso/system.js";
import type { Trace } from "../chart.js";
import type { Column, Part, Tone } from "../document.js";

export const SUBJECT = "Sub-synchronous oscillation";

export const MODE_COLUMNS: readonly Column[] = ["σ (1/s)", "In the phases (Hz)", "In dq (Hz)", "Damping (%)"].map(
  (title) => ({
    title,
    numeric: true,
  }),
);

export const modeCells = ({ sigma, fAbcHz, fDqHz, dampingRatio }: Mode): string[] => [
  sigmaText(sigma),
  ...[fAbcHz, fDqHz, 100 * dampingRatio].map((value) => amount(value, 2)),
];

export const toneOf = (sigma: number): Tone | undefined =>
  sigma > GROWING_SIGMA ? "bad" : sigma > DAMPED_SIGMA ? "warning" : undefined;

/** `doubles every 97 ms`. */
export function pace(sigma: number): string {
  const seconds = Math.LN2 / Math.abs(sigma);
  if (seconds > 30) return sigma > 0 ? "grows slowly" : "hardly decays";
  return `${sigma > 0 ? "doubles" : "halves"} every ${seconds < 1 ? `${amount(1000 * seconds)} ms` : `${amount(seconds, 1)} s`}`;
}

export function compensationName(compensation: Scenario["compensation"]): string {
  return (
    listed(Object.entries(compensation).map(([line, share]) => `${percent(share, 0)} on ${line}`)) ||
    "as in the network"
  );
}

/** Past this many capacitors, their shares are given as a range. */
export const CAPACITORS_NAMED = 4;

/** `32 to 60`, in %. */
export function shareRange(compensation: Scenario["compensation"]): string {
  const shares = Object.values(compensation);
  return [...new Set([minimum(shares), maximum(shares)].map((share) => amount(100 * share)))].join(" to ");
}

export function scenarioText({ linesOut, compensation, windMs, pu = [], load = 1 }: Scenario): Part {
  const range = (values: readonly number[], text: (value: number) => string): string =>
    [...new Set([minimum(values), maximum(values)].map(text))].join(" to ");
  const wind = windMs.length > 0 ? `; wind ${range(windMs, (it) => amount(it, 1))} m/s` : "";
  const power = pu.length > 0 ? `; plants at ${range(pu, (it) => percent(it, 0))} of their rating` : "";
  const lines = Object.keys(compensation).length;
  const shares =
    lines > CAPACITORS_NAMED ? `${shareRange(compensation)}% on ${lines} lines` : compensationName(compensation);
  return {
    kind: "text",
    text: `Scenario: ${outageName(linesOut)}${lines > 0 ? `; compensation ${shares}` : ""}${wind}${power}${load === 1 ? "" : `; load at ${percent(load, 0)}`}.`,
  };
}

const MAX_POINTS = 4000;

/** A waveform as a line. A long one keeps the lowest and highest sample of each stretch, and so its envelope. */
export function waveTrace(name: string, times: Float64Array, values: Float64Array): Trace {
  const stride = Math.ceil((2 * times.length) / MAX_POINTS);
  const kept: number[] = [];
  for (let from = 0; from < times.length; from += stride) {
    const part = values.subarray(from, from + stride);
    const ends = [argMax(part), argMax(part.map((value) => -value))].sort((a, b) => a - b);
    kept.push(...new Set(ends.map((i) => from + i)));
  }
  return {
    name,
    style: "line",
    x: kept.map((i) => Math.round(times[i] * 1e5) / 1e5),
    y: kept.map((i) => (Number.isNaN(values[i]) ? null : Number(values[i].toPrecision(5)))),
  };
}

export { modelSection } from "./basis.js";
