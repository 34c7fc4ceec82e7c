import { amount } from "../../core/text.js";
import { maximum } from "../../numerics/vectors.js";
import type { DetectedMode } from "../../sso/detect/detect.js";
import type { Channel, Recording } from "../../sso/detect/recording.js";
import { segmentsOf } from "../../sso/detect/segments.js";
import { spectrogram } from "../../sso/detect/spectrogram.js";
import { rounded, type Trace } from "../chart.js";
import { type Part, tableOf } from "../document.js";
import { waveTrace } from "./parts.js";

const CHANNELS_SHOWN = 10;
const FLOWS_SHOWN = 12;
const RANGE_DB = 50;

const short = (value: number): number => Number(value.toPrecision(4));
const withUnit = (name: string, unit: string): string => (unit ? `${name} (${unit})` : name);

export function waveChart({ times }: Recording, { name, unit, values }: Channel): Part {
  const x = { title: "Time (s)", values: [times[0]], min: Math.floor(1000 * times[0]) / 1000 };
  const traces = [waveTrace(name, times, values)];
  return {
    kind: "chart",
    caption: `The recording of ${name}.`,
    chart: { type: "xy", x, y: { title: withUnit(name, unit) }, traces },
  };
}

function overTime(caption: string, title: string, timesS: readonly number[], traces: Trace[]): Part[] {
  const x = { title: "Time (s)", values: rounded(timesS, 4) };
  return [{ kind: "chart", caption, chart: { type: "xy", x, y: { title }, traces } }];
}

/** The amplitude of an oscillation that lasts, or the fitted envelope of a transient. */
export function amplitudeChart({ history, envelope, unit, channels }: DetectedMode): Part[] {
  if (history) {
    const trace: Trace = { name: "Amplitude", style: "line", y: history.amplitudes.map(short) };
    return overTime(`The amplitude in ${channels[0]}.`, withUnit("Amplitude", unit), history.timesS, [trace]);
  }
  if (!envelope) return [];
  const { q1, q2, q3, timesS, swings, verdict } = envelope;
  const caption = `The swing is ${verdict}: A(t) = ${short(q1)}·exp(${short(q2)}·t) ${q3 < 0 ? "−" : "+"} ${short(Math.abs(q3))}.`;
  return overTime(caption, withUnit("Swing", unit), timesS, [
    { name: "Crest to trough", style: "points", y: swings.map(short) },
    { name: "Fit", style: "line", y: timesS.map((t) => short(q1 * Math.exp(q2 * (t - timesS[0])) + q3)) },
  ]);
}

/** The frequencies worth showing: around a mode, or without one those that the recording's length suits. */
function spectrogramBand(mode: DetectedMode | undefined, durationS: number): [number, number] {
  if (!mode) return [0, durationS > 30 ? 3 : 60];
  const { frame, frequencyHz, fDqHz } = mode;
  if (frame === "dq") return [0, Math.min(60, 3.5 * fDqHz)];
  return [Math.max(0, frequencyHz - 2 * fDqHz), frequencyHz + 3 * fDqHz];
}

export function spectrogramChart({ times }: Recording, channel: Channel, mode?: DetectedMode): Part[] {
  const segments = segmentsOf({ times, channels: [channel] });
  const segment = segments.findLast(({ startS }) => startS <= (mode?.peakS ?? 0)) ?? segments[0];
  if (!segment || segment.signals[0].length < 40) return [];
  const [low, high] = spectrogramBand(mode, times[times.length - 1] - times[0]);
  const top = Math.min(high, 0.5 / segment.stepS);
  const { timesS, frequenciesHz, amplitudes } = spectrogram(segment.signals[0], segment, [low < top ? low : 0, top]);
  const largest = maximum(amplitudes.flat().map((value) => value ?? 0));
  if (!(largest > 0)) return [];
  const decibels = (value: number | null): number | null =>
    value === null ? null : Math.max(-RANGE_DB, Math.round(20 * Math.log10(value / largest)));
  const chart = {
    type: "heat",
    columns: timesS.map((t) => `${amount(t, timesS[timesS.length - 1] - timesS[0] > 80 ? 0 : 2)} s`),
    rows: frequenciesHz.map((hz) => `${amount(hz, 2)} Hz`).reverse(),
    values: amplitudes.map((column) => column.map(decibels).reverse()),
    scale: { title: "dB", min: -RANGE_DB, max: 0 },
  } as const;
  const caption = `Spectrogram of ${channel.name}. 0 dB is ${`${short(largest)} ${channel.unit}`.trim()}.`;
  return [{ kind: "chart", caption, chart }];
}

/** The channels in the first one's unit, split into their parts in phase and in quadrature with it. */
export function shapeChart({ shape, unit }: DetectedMode): Part[] {
  const alike = shape
    .filter((entry) => entry.unit === unit)
    .sort((a, b) => b.amplitude - a.amplitude)
    .slice(0, CHANNELS_SHOWN);
  const part = (name: string, wave: (angle: number) => number): Trace => ({
    name,
    style: "bar",
    y: alike.map(({ amplitude, phaseDeg }) => short(amplitude * wave((phaseDeg * Math.PI) / 180))),
  });
  const chart = {
    type: "xy",
    x: { title: "Channel", values: alike.map(({ channel }) => channel) },
    y: { title: withUnit("Amplitude", unit) },
    traces: [part("In phase", Math.cos), part("In quadrature", Math.sin)],
  } as const;
  const caption = `Mode shape against ${shape[0].channel}. Bars of opposite sign swing against each other.`;
  const table = tableOf("Mode shape", ["Channel", "Amplitude", "Phase (°)"], 1, shape, CHANNELS_SHOWN, (entry) => ({
    cells: [entry.channel, `${short(entry.amplitude)} ${entry.unit}`.trim(), amount(entry.phaseDeg)],
  }));
  return alike.length > 1 ? [{ kind: "chart", caption, chart }, ...table] : shape.length > 1 ? table : [];
}

/** The largest flows of the mode's energy, from the source down to the sinks. */
export function sourceTable({ evidence: { method, flows }, source }: DetectedMode): Part[] {
  const largest = new Set(flows.toSorted((a, b) => Math.abs(b.share) - Math.abs(a.share)).slice(0, FLOWS_SHOWN));
  const caption = `The ${method} that each plant, or what lies beyond each line, feeds in. Below zero it absorbs`;
  const shown = flows.filter((flow) => largest.has(flow));
  return tableOf(
    caption,
    ["Plant or line", "Share of the largest"],
    1,
    shown,
    FLOWS_SHOWN,
    ({ name, share, error }) => ({
      cells: [name, `${amount(share, 2)} ± ${amount(error, 2)}`],
      tone: name === source ? "bad" : undefined,
    }),
  );
}
