import { parse } from "node:path";
import type { Load, Network, Power } from "../../network/model.js";
import { sum } from "../../numerics/vectors.js";
import { Elements, MAX_SHUNT_STEPS } from "./elements.js";
import { addImpedance, addLine, addThreeWinding, addTransformer, type BranchContext } from "./pandapower-branches.js";
import { Controllers, type ShuntController } from "./pandapower-controllers.js";
import { addDcLine, addExtendedWard, addWard } from "./pandapower-equivalents.js";
import { GeneratorReader } from "./pandapower-generators.js";
import { type SavedOptions, savedOptions } from "./pandapower-options.js";
import { motorData, staticGeneratorData, storageData } from "./pandapower-short-circuit.js";
import { type Steps, stepFinder } from "./pandapower-steps.js";
import { type PandapowerRow, scalar, Tables, textOf, unwrap } from "./pandapower-tables.js";

const SWITCHED: Readonly<Record<string, string>> = { l: "line", t: "trafo", t3: "trafo3w" };
/** pandapower's placeholder in `max_vm_pu` for a bus without a limit. */
const NO_MAX_VM = 2;

function addBus(elements: Elements, row: PandapowerRow, older: PandapowerRow | undefined): void {
  const point = unwrap(row.cell("geo")).coordinates;
  const [x, y] = Array.isArray(point) ? point : [older?.cell("x"), older?.cell("y")];
  const position = typeof x === "number" && typeof y === "number" ? ([x, y] as const) : undefined;
  const maxVm = row.number("max_vm_pu", NO_MAX_VM);
  const limits = { minVm: row.optional("min_vm_pu") || undefined, maxVm: maxVm < NO_MAX_VM ? maxVm : undefined };
  elements.addBus({ ...row.common, ...limits, id: row.index, kv: row.number("vn_kv"), position });
}

function powerOf(row: PandapowerRow): Power {
  const scaling = row.number("scaling", 1);
  return { pMw: row.number("p_mw") * scaling, qMvar: row.number("q_mvar", 0) * scaling };
}

function addLoad(
  elements: Elements,
  row: PandapowerRow,
  power: Power & Pick<Load, "storage" | "shortCircuit">,
  isVoltageDependent = false,
): void {
  const { pMw, qMvar } = power;
  const [constantCurrent, constantImpedance] = ["i", "z"].map((kind) => {
    const both = row.number(`const_${kind}_percent`, 0);
    const share = (part: string): number =>
      isVoltageDependent ? row.number(`const_${kind}_${part}_percent`, both) / 100 : 0;
    return { pMw: pMw * share("p"), qMvar: qMvar * share("q") };
  });
  const { id, name, inService } = row.common;
  elements.addLoad({
    id,
    name,
    type: row.type,
    inService,
    bus: row.number("bus"),
    ...power,
    constantCurrent,
    constantImpedance,
  });
}

function motorPower(row: PandapowerRow): Power {
  const share = (row.number("loading_percent", 100) / row.number("efficiency_percent", 100)) * row.number("scaling", 1);
  const pMw = row.number("pn_mech_mw") * share;
  return { pMw, qMvar: pMw * Math.tan(Math.acos(row.number("cos_phi"))) };
}

/** A characteristic table gives the power of all steps up to each one together. */
function addShunt(
  elements: Elements,
  row: PandapowerRow,
  controller: ShuntController | undefined,
  table: Steps | undefined,
): void {
  const { id: bus, kv = 1 } = elements.bus(row.number("bus"));
  const [step, scale] = [row.number("step", 1), (kv / row.number("vn_kv", kv)) ** 2];
  const powerAt = (at: number, column: string, fallback?: number): number =>
    table ? (table.get(at)?.number(column, fallback) ?? 0) * scale : row.number(column, fallback) * (at * scale);
  const count = controller ? row.number("max_step", 1) : 0;
  if (count > MAX_SHUNT_STEPS) elements.fail(`${row.id} has more than ${MAX_SHUNT_STEPS} steps.`, "Correct it.");
  const levelsMvar = Array.from({ length: count + 1 }, (_, at) => at)
    .filter((at) => at === 0 || !table || table.has(at))
    .map((at) => -powerAt(at, "q_mvar"))
    .sort((a, b) => a - b);
  const switched = controller && { levelsMvar, holds: { ...controller, bus: controller.bus ?? bus } };
  elements.addShunt({ ...row.common, bus, gMw: powerAt(step, "p_mw", 0), bMvar: -powerAt(step, "q_mvar"), switched });
}

/** The three phases together, as in pandapower's balanced power flow. */
function asymmetricPower(elements: Elements, row: PandapowerRow): Power {
  const [p, q] = [["p", "mw"] as const, ["q", "mvar"] as const].map(([quantity, unit]) =>
    ["a", "b", "c"].map((phase) => row.number(`${quantity}_${phase}_${unit}`, 0) * row.number("scaling", 1)),
  );
  if (row.common.inService && [p, q].some((phases) => new Set(phases).size > 1))
    elements.notAssessed("unbalance, which loads one phase more than this balanced result shows", row.id);
  return { pMw: sum(p), qMvar: sum(q) };
}

function addCoupler(elements: Elements, row: PandapowerRow, { switchRToX }: SavedOptions): void {
  const ends = { id: row.id, from: row.number("bus"), to: row.number("element") };
  const closed = row.flag("closed", true);
  const xOhm = row.number("z_ohm", 0) / Math.hypot(1, switchRToX);
  if (xOhm > 0)
    elements.addBranch({
      ...ends,
      kind: "line",
      inService: closed,
      openSwitch: closed ? undefined : row.id,
      rOhm: switchRToX * xOhm,
      xOhm,
    });
  else elements.addSwitch({ ...ends, closed });
}

/** Reads the text of a network that pandapower 2 or 3 wrote with `to_json`. */
export function parsePandapower(text: string, file: string): Network {
  const tables = new Tables(text, file);
  const [baseMva, frequencyHz] = ["sn_mva", "f_hz"].map((key) => Number(textOf(scalar(tables.net[key]))));
  let table = "";
  const elements = new Elements(file, baseMva > 1e-9 && baseMva < 1e9 ? baseMva : 1, () => ({
    file,
    line: tables.lineOf(table),
  }));
  if (!(frequencyHz > 0)) elements.fail("The network has no frequency `f_hz`.", "Set it in pandapower.");
  const options = savedOptions(elements, tables.net.user_pf_options);
  const unread = new Set(tables.names().filter((name) => !/^(res_|_)/.test(name)));
  const each = (name: string, add: (row: PandapowerRow) => void): void => {
    table = name;
    unread.delete(name);
    tables.rows(name).forEach(add);
  };

  const geodata = new Map(tables.rows("bus_geodata").map((row) => [row.index, row]));
  each("bus", (row) => addBus(elements, row, geodata.get(row.index)));
  const open = new Map<string, Map<number, string>>();
  each("switch", (row) => {
    const id = `${SWITCHED[row.text("et")]} ${row.number("element")}`;
    if (row.optional("in_ka") && row.flag("closed", true))
      elements.notAssessed("the rated current of switches", row.id);
    if (row.text("et") === "b") addCoupler(elements, row, options);
    else if (!row.flag("closed", true)) open.set(id, new Map(open.get(id)).set(row.number("bus"), row.id));
  });
  const controllers = new Controllers(elements);
  each("controller", (row) => controllers.add(row));
  const tapsOf = stepFinder(elements, tables.rows("trafo_characteristic_table"), "tap_dependency_table", "tap_pos");
  const stepsOf = stepFinder(elements, tables.rows("shunt_characteristic_table"), "step_dependency_table", "step");
  const contextOf = (row: PandapowerRow): BranchContext => ({
    openAt: open.get(row.id),
    controller: controllers.taps.get(row.id),
    taps: tapsOf(row),
    options,
  });

  each("line", (row) => addLine(elements, row, contextOf(row), frequencyHz));
  each("trafo", (row) => addTransformer(elements, row, contextOf(row)));
  each("trafo3w", (row) => addThreeWinding(elements, row, contextOf(row)));
  each("impedance", (row) => addImpedance(elements, row));
  each("load", (row) => addLoad(elements, row, powerOf(row), options.voltageDependentLoads));
  each("asymmetric_load", (row) => addLoad(elements, row, asymmetricPower(elements, row)));
  each("storage", (row) => addLoad(elements, row, { ...powerOf(row), storage: true, shortCircuit: storageData(row) }));
  each("motor", (row) => addLoad(elements, row, { ...motorPower(row), shortCircuit: motorData(row) }));
  each("ward", (row) => addWard(elements, row));
  each("shunt", (row) => addShunt(elements, row, controllers.shunts.get(row.id), stepsOf(row)));
  const generators = new GeneratorReader(elements, options, tables.rows("q_capability_curve_table"));
  each("ext_grid", (row) => generators.addExternalGrid(row));
  const transformers = new Map(tables.rows("trafo").map((row) => [row.index, row]));
  each("gen", (row) => generators.addGen(row, transformers));
  each("sgen", (row) => generators.addStaticGen(row));
  each("asymmetric_sgen", (row) =>
    elements.addGenerator({
      ...{ ...row.common, bus: row.number("bus"), control: "power", ...asymmetricPower(elements, row) },
      ...{ ratingMva: row.optional("sn_mva") || undefined, converter: true, shortCircuit: staticGeneratorData(row) },
    }),
  );
  each("xward", (row) => addExtendedWard(elements, row, options));
  each("dcline", (row) => addDcLine(elements, row));
  // Any other table whose rows can be in service holds equipment.
  for (const name of unread)
    each(name, (row) => row.flag("in_service") && name !== "protection" && elements.refuse(row.id));
  return { ...elements.network(textOf(tables.net.name) || parse(file).name, frequencyHz), qLimits: options.qLimits };
}
