import { listed } from "../../core/text.js";
import type { Branch, BusId, Impedance } from "../../network/model.js";
import { leakage, starLegs, transformerSection } from "../../network/nameplate.js";
import { withTap } from "../../network/taps.js";
import type { Elements } from "./elements.js";
import type { NetworkData } from "./schema.js";

type Line = NetworkData["lines"][number];
type Transformer = NetworkData["transformers"][number];
type Section = Omit<Branch, "id" | "from" | "to">;

/** Checks that `item` uses exactly one of several alternative sets of keys. Returns that set's first key, which is required. */
export function alternativeOf<T extends object>(elements: Elements, item: T, ways: (keyof T & string)[][]): string {
  const given = ways.map((keys) => keys.filter((key) => item[key] !== undefined));
  const used = ways.filter((_, i) => given[i].length > 0);
  if (used.length === 1 && item[used[0][0]] !== undefined) return used[0][0];
  const clash = listed(given.flatMap((keys) => keys.slice(0, 1)).map((key) => `\`${key}\``));
  const problem = used.length > 1 ? `${clash} do not go together.` : `\`${(used[0] ?? ways[0])[0]}\` is missing.`;
  return elements.fail(problem, `Give ${ways.map((keys) => `(${keys.join(", ")})`).join(" or ")}.`);
}

function lookUp<T>(elements: Elements, types: Record<string, T>, name: string | number, table: string): T {
  if (Object.hasOwn(types, name)) return types[name];
  const known = Object.keys(types).length > 0 ? `, or use ${listed(Object.keys(types), "or")}` : "";
  return elements.fail(`\`${table}\` has no ${name}.`, `Add it there${known}.`);
}

function addUnits(elements: Elements, item: Line | Transformer, section: Section, count: number): void {
  const { from, to, name, inService, emergencyMva, maxLoading, ratingMva = section.ratingMva } = item;
  for (let unit = 1; unit <= count; unit++) {
    const id = item.id === undefined ? undefined : `${item.id}${count > 1 ? `#${unit}` : ""}`;
    elements.addBranch({ ...section, id, name, from, to, inService, ratingMva, emergencyMva, maxLoading });
  }
}

function perUnitSection(elements: Elements, { to, rPu = 0, xPu = 0, bPu }: Line | Transformer): Omit<Section, "kind"> {
  return elements.physical(to, { r: rPu, x: xPu, b: bPu });
}

export function addLine(elements: Elements, line: Line, data: NetworkData): void {
  const way = alternativeOf(elements, line, [["conductor"], ["xOhm", "rOhm", "bMicroS"], ["xPu", "rPu", "bPu"]]);
  const [kv = 1, toKv] = [elements.bus(line.from).kv, elements.bus(line.to).kv];
  if (kv !== toKv) elements.fail(`This line joins ${kv} kV to ${toKv} kV.`, "Correct its ends, or use a transformer.");
  let section: Omit<Section, "kind">;
  if (line.conductor !== undefined) {
    const type = lookUp(elements, data.conductors, line.conductor, "conductors");
    const km = line.km ?? elements.fail("`km` is missing.", "Add the line's length.");
    const microS = type.bMicroSPerKm ?? (2 * Math.PI * data.frequencyHz * (type.cNfPerKm ?? 0)) / 1000;
    const ratingMva = type.maxA && (Math.sqrt(3) * kv * type.maxA) / 1000;
    section = { rOhm: type.rOhmPerKm * km, xOhm: type.xOhmPerKm * km, bSiemens: microS * km * 1e-6, ratingMva };
  } else {
    const { rOhm = 0, xOhm = 0, bMicroS = 0 } = line;
    section = way === "xPu" ? perUnitSection(elements, line) : { rOhm, xOhm, bSiemens: bMicroS * 1e-6 };
  }
  const capacitorOhm = line.compensation && line.compensation * section.xOhm;
  addUnits(
    elements,
    line,
    { ...section, kind: "line", lengthKm: line.km, capacitorOhm, openAt: line.openAt },
    line.circuits,
  );
}

function tapped(
  elements: Elements,
  section: Section,
  item: Pick<Transformer, "taps" | "tap" | "holds">,
  bus: BusId,
): Section {
  const { taps, tap, holds } = item;
  if (!taps && (tap !== 0 || holds)) elements.fail("This transformer has no `taps`.", "Add them, here or to its type.");
  if (!taps) return section;
  const { side, min: minPosition, max: maxPosition } = taps;
  if (tap < minPosition || tap > maxPosition)
    elements.fail(`There is no tap ${tap}.`, `Give ${minPosition} to ${maxPosition}.`);
  const step = ((side === "from" ? section.ratio : section.toRatio) ?? 1) * (taps.stepPercent / 100);
  const tapChanger = { side, position: 0, minPosition, maxPosition, step, holds: holds && { bus, ...holds } };
  return withTap({ ...section, tapChanger }, tap);
}

function shortCircuit(elements: Elements, mva: number, ukPercent: number, loadLossKw: number): Impedance {
  const r = loadLossKw / 1000 / mva;
  if (r > ukPercent / 100) elements.fail("The load loss is more than `ukPercent` allows.", "Give them in kW and in %.");
  return leakage(ukPercent / 100, r);
}

export function addTransformer(elements: Elements, given: Transformer, data: NetworkData): void {
  const type = given.type === undefined ? {} : lookUp(elements, data.transformerTypes, given.type, "transformerTypes");
  const item: Transformer = { ...type, ...given };
  const way = alternativeOf(elements, item, [
    ["ukPercent", "mva", "loadLossKw", "noLoadKw", "i0Percent", "fromKv", "toKv"],
    ["xPu", "rPu", "bPu", "ratio"],
  ]);
  const [fromKv = 1, toKv = 1] = [elements.bus(item.from).kv, elements.bus(item.to).kv];
  let section: Section = { kind: "transformer", ...perUnitSection(elements, item), ratio: item.ratio };
  if (way === "ukPercent") {
    const mva = item.mva ?? elements.fail("`mva` is missing.", "Add the rating of one unit.");
    const impedance = shortCircuit(elements, mva, item.ukPercent ?? 0, item.loadLossKw ?? 0);
    const ratedVm = [(item.fromKv ?? fromKv) / fromKv, (item.toKv ?? toKv) / toKv] as const;
    if (ratedVm.some((vm) => vm < 0.7 || vm > 1.4)) {
      elements.fail(`Its rated voltages do not suit buses of ${fromKv} and ${toKv} kV.`, "Check `from` and `to`.");
    }
    section = transformerSection({ ...item, mva, impedance, ratedVm }, toKv);
  }
  addUnits(elements, item, tapped(elements, { ...section, shiftDeg: item.shiftDeg }, item, item.to), item.units);
}

export function addThreeWinding(elements: Elements, item: NetworkData["threeWindingTransformers"][number]): void {
  const { buses, mva, name, inService, maxLoading } = item;
  const [z12, z23, z31] = item.ukPercent.map((uk, i) => shortCircuit(elements, mva[0], uk, item.loadLossKw[i]));
  const kv = buses.map((bus) => elements.bus(bus).kv ?? 1);
  const { equipment, star } = elements.addStar(String(item.id ?? buses.join("-")), { kv: kv[0], inService });
  starLegs(z12, z23, z31).forEach((impedance, w) => {
    const ratedVm = [(item.kv?.[w] ?? kv[w]) / kv[w], 1] as const;
    const plain = transformerSection({ ...(w === 0 && item), mva: mva[0], impedance, ratedVm }, kv[0]);
    const section = w === 0 ? tapped(elements, plain, item, buses[1]) : plain;
    const winding = { id: `${equipment}/${w + 1}`, name, from: buses[w], to: star, inService, equipment };
    elements.addBranch({
      ...section,
      ...winding,
      ratingMva: mva[w],
      nameplateMva: mva[w],
      maxLoading,
      shiftDeg: -item.shiftDeg[w],
    });
  });
}
