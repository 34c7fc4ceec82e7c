import type { Quantity } from "./quantities.js";

// openPDC and openHistorian name a measurement by its device and a signal suffix, as in `GPA_SHELBY-PM2:I`: PM and PA
// are the magnitude and angle of the numbered phasor, and the text after the colon says whether it is a voltage or a
// current. That text may begin with the maker's acronym (`ABBV`, `ABBIH`), or be spelt out (`PhaseA_VoltageAngle`).

/** What a point tag says. `phasor` is empty for a measurement of the whole device. */
export interface PointTag {
  readonly device: string;
  readonly phasor: string;
  readonly quantity: Quantity;
  readonly phase: string;
}

/** Other programs replace the hyphen by a space or an underscore. The text after the colon then shows that it is a tag. */
const PHASOR = /^(.+)(?:-|[ _](?=P[MA]\d+:))P([MA])(\d+)(?::(.*))?$/i;
const OF_DEVICE: readonly (readonly [RegExp, Quantity])[] = [
  [/^(.+)(?:[-_ ]DF(?::.*)?|:[A-Z]{0,3}DF|:DfDt)$/i, "rocof"],
  [/^(.+)(?:[-_ ]FQ(?::.*)?|:[A-Z]{3}F)$/i, "frequency"],
  [/^(.+)(?:[-_ ](?:SF|QF|DV\d+)(?::.*)?|:(?:[A-Z]{3})?S|:(?:Status|Quality)Flags|:(?:Digital|DIGI)\d*)$/i, "status"],
];

/** A name without the point's number, which an export puts in brackets before it. */
export const withoutPointId = (name: string): string => name.replace(/^\[[\w:]+\]\s*/, "");

/** `hasDevices` says that other names of the recording are tags of phasors, without which `:ABBF` could mean anything. */
export function pointTagOf(name: string, hasDevices: boolean): PointTag | undefined {
  const tag = withoutPointId(name);
  const [, device, part, phasor, text = ""] = PHASOR.exec(tag) ?? [];
  if (device) {
    const isCurrent = /current|IPH[MA]$|IH?$/i.test(text);
    const isVoltage = !isCurrent && /voltage|VPH[MA]$|VH?$/i.test(text);
    const angle = isCurrent ? "currentAngle" : "voltageAngle";
    const magnitude = isCurrent ? "current" : isVoltage ? "voltage" : "other";
    // The negative and zero sequences count as phases of their own, which keeps them out of the three-phase power.
    const [, phase = "", sequence = ""] = /Phase[ _]?([ABC])(?![a-z])|(Neg|Zero)(?:ative)?[ _]?Seq/i.exec(text) ?? [];
    const quantity = part.toUpperCase() === "A" ? angle : magnitude;
    return { device, phasor, quantity, phase: (phase || sequence).toLowerCase() };
  }
  for (const [spelling, quantity] of hasDevices ? OF_DEVICE : []) {
    const found = spelling.exec(tag);
    if (found) return { device: found[1], phasor: "", quantity, phase: "" };
  }
  return undefined;
}

/** The place of each tag. A device's voltage serves its currents only if it is the only one of its phase. */
export function placeOfTag(
  { device, phasor, quantity, phase }: PointTag,
  all: readonly (PointTag | undefined)[],
): string {
  if (!phasor) return device;
  if (quantity === "current" || quantity === "currentAngle") return `${device} I${phasor}`;
  const voltages = all.filter((it) => it?.device === device && it.quantity === "voltage" && it.phase === phase);
  return voltages.length === 1 && voltages[0]?.phasor === phasor ? device : `${device} V${phasor}`;
}

/** The PMU that measures at a place: `SHELBY` for `SHELBY I2` and for `SHELBY:BUS1`, and otherwise the place itself. */
export const pmuOf = (place: string): string => place.replace(/ [VI]\d+$|:[^:]*$/, "");
