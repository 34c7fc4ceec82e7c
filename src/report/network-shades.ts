import { figure } from "../core/text.js";
import type { BusId, Network } from "../network/model.js";

/** A quantity that is not negative, by bus. */
export interface Shade {
  readonly unit: string;
  of(bus: BusId): number | null | undefined;
  /** More for the bus's tooltip. */
  note?(bus: BusId): string;
}

const QUANTILES = [0.2, 0.4, 0.6, 0.8];

/** To two digits. A bound that was rounded up could leave its class without a bus. */
function roundedDown(value: number): number {
  const unit = 10 ** (Math.floor(Math.log10(value)) - 1);
  return Number((Math.floor(value / unit + 1e-9) * unit).toPrecision(2));
}

/** Up to five classes of about equal size with round bounds, lowest first, and each bus's class and tooltip. */
export function shadesOf(
  { buses }: Network,
  { unit, of, note }: Shade,
): { names: string[]; indices: (number | undefined)[]; notes: string[] } {
  const values = buses.map(({ id }) => of(id) ?? undefined);
  const sorted = values.filter((value) => value !== undefined).sort((a, b) => a - b);
  const positive = sorted.filter((value) => value > 0);
  // Zero gets a class of its own.
  const hasZero = sorted[0] === 0;
  const cuts = (hasZero ? [0.25, 0.5, 0.75] : QUANTILES).map((q) =>
    roundedDown(positive[Math.floor(q * positive.length)]),
  );
  const bounds = [...new Set(cuts)].filter((bound) => bound > positive[0] && bound <= positive[positive.length - 1]);
  const ranges = bounds.map(
    (bound, k) => `${k === 0 ? "Below" : `${figure(bounds[k - 1])} to`} ${figure(bound)} ${unit}`,
  );
  const top = `${figure(bounds.at(-1) ?? positive[0] ?? 0)} ${unit} or more`;
  const classOf = (value: number): number =>
    value === 0 ? 0 : Number(hasZero) + bounds.filter((bound) => value >= bound).length;
  return {
    names: [...(hasZero ? [`0 ${unit}`] : []), ...ranges, top],
    indices: values.map((value) => (value === undefined ? undefined : classOf(value))),
    notes: values.map((value, i) =>
      value === undefined ? "" : `${figure(value)} ${unit}${note ? `, ${note(buses[i].id)}` : ""}`,
    ),
  };
}
