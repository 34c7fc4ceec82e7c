import { amount, counted, percent } from "../../core/text.js";
import { isInService } from "../../network/model.js";
import { type Device, devicesOf } from "../../sso/devices/kinds.js";
import { someOf } from "../../sso/names.js";
import { type System, sitesOf } from "../../sso/system.js";
import type { Part, Row, Section } from "../document.js";

/** Marks a value that is a default, not the equipment's own. */
const MARK = "*";
const TYPICAL_REACTANCE = 0.25;

const valueText = (value: unknown): string =>
  Array.isArray(value) ? `[${value.map(valueText).join(", ")}]` : String(Number(Number(value).toPrecision(7)));

function parameterText(device: Device): string {
  const defaults = new Map(Object.entries(device.defaults()));
  const { vm, shaft = {} } = device.parameters as { vm?: number; shaft?: object };
  const values = Object.entries(device.parameters).filter(([key]) => defaults.has(key));
  return [...(vm ? [["vm", vm]] : []), ...values, ...Object.entries(shaft)]
    .map(([key, value]) => `${key} ${valueText(value)}${defaults.get(String(key)) === value ? MARK : ""}`)
    .join(", ");
}

/** A row for each set of identical devices. */
function deviceRows(system: System): Row[] {
  const sets = new Map<string, Device[]>();
  for (const device of devicesOf(system)) {
    const key = `${device.kind} ${device.unitMva} ${parameterText(device)}`;
    sets.set(key, [...(sets.get(key) ?? []), device]);
  }
  return [...sets.values()].map((set) => ({
    cells: [set.map(({ name }) => name).join(", "), set[0].title, valueText(set[0].unitMva), parameterText(set[0])],
  }));
}

function sourceRows({ network, machines }: System): Row[] {
  const modelled = new Set(machines.models?.map(({ generator }) => generator));
  return network.generators.flatMap((generator, k) => {
    if (modelled.has(k) || !isInService(generator) || machines.ratingsMva[k] === 0) return [];
    const { r, x } = machines.impedances?.[k] ?? { r: machines.resistance, x: machines.reactance };
    const mark = x === TYPICAL_REACTANCE && generator.sourceImpedance?.x !== x ? MARK : "";
    const impedance = `${valueText(r)} + j${valueText(x)}${mark}`;
    return [{ cells: [generator.id, String(generator.bus), amount(machines.ratingsMva[k]), impedance] }];
  });
}

function fitTexts(system: System): string[] {
  return sitesOf(system).flatMap(({ name, fitted }) => {
    if (!fitted) return [];
    const { poles, fromHz, toHz, frame, rmsError, worstError } = fitted.quality;
    return [
      `${name} is a vendor's table from ${fromHz} to ${toHz} Hz (${frame}), fitted with ${counted(poles, "pole")} to ` +
        `${percent(rmsError, 3)} r.m.s. and ${percent(worstError, 3)} at worst. ` +
        (fitted.points.length > 1
          ? `It is interpolated between ${fitted.points.length} operating points.`
          : "Its admittance does not follow its power."),
    ];
  });
}

/** The sentence that says which devices rest on illustrative parameters. */
export function illustrativeText(system: System): Part[] {
  const names = devicesOf(system)
    .filter((it) => it.rangeHz[1] === Infinity && parameterText(it).includes(MARK))
    .map(({ name }) => name);
  const text = `Some parameters of ${someOf(names)} are illustrative defaults, not a maker's. The report lists them under "What the model assumes".`;
  return names.length > 0 ? [{ kind: "text", text }] : [];
}

/** The files, parameters and assumptions behind every result of the physical model. */
export function modelSection(system: System): Section {
  const { gridHz, bandHz, network, files, straySusceptance } = system;
  const items = [
    `The network is ${files?.network ?? network.name}: ${counted(network.buses.length, "bus", "buses")} and ` +
      `${counted(network.branches.length, "branch", "branches")} at ${gridHz} Hz. Loads are constant impedances, and each bus has ` +
      `${valueText(straySusceptance * network.baseMva)} Mvar of stray capacitance.`,
    ...(files?.dyr ? [`Machine data are from ${files.dyr}, where the study does not set them.`] : []),
    `A mode swings at its dq frequency in power and phasors, and at ${gridHz} Hz less that in the phase currents. ` +
      `The band is ${amount(bandHz[0], 1)} to ${amount(bandHz[1], 1)} Hz in dq. A mode grows when σ is above zero.`,
    "The model is balanced and averaged. It leaves out exciters, governors, stabilisers, saturation, pitch, turbines' " +
      "drive trains, converter delays and fault ride-through.",
    ...fitTexts(system),
  ];
  const table = (caption: string, titles: readonly string[], rows: Row[]): Part[] => {
    const columns = titles.map((title, k) => ({ title, numeric: k === 2 }));
    return rows.length > 0 ? [{ kind: "table", caption, columns, rows }] : [];
  };
  return {
    title: "What the model assumes",
    parts: [
      { kind: "list", items },
      ...table(
        `Parameters, per unit on each rating. ${MARK} marks an illustrative default, which describes no maker's equipment.`,
        ["Devices", "Model", "Unit (MVA)", "Parameters"],
        deviceRows(system),
      ),
      ...table(
        `Generators that are a constant voltage behind an impedance. ${MARK} marks an illustrative default.`,
        ["Generator", "Bus", "Rating (MVA)", "Impedance (p.u.)"],
        sourceRows(system),
      ),
    ],
  };
}
