import type { Admittance, Branch, Impedance } from "../../network/model.js";
import { leakage, starLegs, transformerSection } from "../../network/nameplate.js";
import { RADIANS_PER_DEGREE } from "../../network/two-port.js";
import type { Elements } from "./elements.js";
import type { TapController } from "./pandapower-controllers.js";
import type { SavedOptions } from "./pandapower-options.js";
import type { Steps } from "./pandapower-steps.js";
import type { PandapowerRow } from "./pandapower-tables.js";

/** The switches, controller and options that apply to a branch. */
export interface BranchContext {
  /** The ids of its open switches, by bus. */
  readonly openAt?: ReadonlyMap<number, string>;
  readonly controller?: TapController;
  /** A transformer's characteristic table, which then gives its ratio, shift and impedance at each tap. */
  readonly taps?: Steps;
  readonly options: SavedOptions;
}

const MAX_PARALLEL = 100;
/** The temperature coefficient of resistance, per kelvin, of a table without `alpha`. */
const ALPHA = 4.03e-3;

function addParallel(elements: Elements, row: PandapowerRow, branch: Branch, { openAt, options }: BranchContext): void {
  const switches = [branch.from, branch.to].map((bus) => openAt?.get(bus as number));
  const [isFromOpen, isToOpen] = switches.map(Boolean);
  const count = row.number("parallel", 1);
  if (!(Number.isInteger(count) && count >= 1 && count <= MAX_PARALLEL))
    elements.fail(`${row.id} has ${count} in parallel.`, "Correct it.");
  const ratingMva = (branch.ratingMva ?? 0) * row.number("df", 1);
  // A limit of 0 means none in pandapower's optimal power flow.
  const [maxLoading, afterOutage] = ["max_loading_percent", "max_loading_percent_nminus1"].map(
    (column) => row.number(column, 0) / 100 || undefined,
  );
  for (let unit = 1; unit <= count; unit++) {
    elements.addBranch({
      ...branch,
      id: count > 1 ? `${branch.id}#${unit}` : branch.id,
      inService: branch.inService && !(options.dropsOpenBranches ? isFromOpen || isToOpen : isFromOpen && isToOpen),
      openAt: isFromOpen ? "from" : isToOpen ? "to" : undefined,
      openSwitch: (branch.inService && switches.filter(Boolean).join("+")) || undefined,
      ratingMva,
      maxLoading,
      emergencyMva: afterOutage && afterOutage * ratingMva,
    });
  }
}

export function addLine(elements: Elements, row: PandapowerRow, context: BranchContext, frequencyHz: number): void {
  const [from, to, km] = [row.number("from_bus"), row.number("to_bus"), row.number("length_km")];
  const [kv = 1, toKv = 1] = [elements.bus(from).kv, elements.bus(to).kv];
  // pandapower refers a line to the voltage of its from bus.
  const referred = (toKv / kv) ** 2;
  const warming = context.options.lineTemperature ? row.number("temperature_degree_celsius", 20) - 20 : 0;
  const rOhm = row.number("r_ohm_per_km") * km * referred;
  const section = {
    rOhmAt20C: warming ? rOhm : undefined,
    rOhm: rOhm * (1 + warming * row.number("alpha", row.has("alpha") ? 0 : ALPHA)),
    xOhm: row.number("x_ohm_per_km") * km * referred,
    gSiemens: (row.number("g_us_per_km", 0) * 1e-6 * km) / referred,
    bSiemens: (2 * Math.PI * frequencyHz * row.number("c_nf_per_km", 0) * 1e-9 * km) / referred,
    ratingMva: Math.sqrt(3) * kv * row.number("max_i_ka", 0),
  };
  addParallel(elements, row, { ...row.common, ...section, kind: "line", from, to, lengthKm: km }, context);
}

export function addImpedance(elements: Elements, row: PandapowerRow): void {
  const [from, to, mva] = [row.number("from_bus"), row.number("to_bus"), row.number("sn_mva")];
  const [r, x] = [row.number("rft_pu"), row.number("xft_pu")];
  if (row.common.inService && (row.number("rtf_pu", r) !== r || row.number("xtf_pu", x) !== x)) {
    elements.refuse(`${row.id}, which differs by direction`);
  }
  const [fromShunt, toShunt] = ["f", "t"].map((end) => ({
    gMw: row.number(`g${end}_pu`, 0) * mva,
    bMvar: row.number(`b${end}_pu`, 0) * mva,
  }));
  const section = elements.physical(to, { r: (r * elements.baseMva) / mva, x: (x * elements.baseMva) / mva });
  elements.addBranch({ ...row.common, ...section, kind: "line", from, to, fromShunt, toShunt });
}

/** Applies the tap changer whose columns begin with `tap` to one side of a branch. */
function tapped(branch: Branch, row: PandapowerRow, tap: string, side: "from" | "to"): Branch {
  const older = row.flag(`${tap}_phase_shifter`) ? "Ideal" : "Ratio";
  const type = row.has(`${tap}_changer_type`) ? row.text(`${tap}_changer_type`) : older;
  const neutral = row.optional(`${tap}_neutral`);
  if (!["Ideal", "Ratio", "Symmetrical"].includes(type) || neutral === undefined) return branch;
  const position = row.number(`${tap}_pos`, neutral);
  const [share, degrees] = [row.number(`${tap}_step_percent`, 0) / 100, row.number(`${tap}_step_degree`, 0)];
  const steps = position - neutral;
  const turned = (radians: number): number =>
    (branch.shiftDeg ?? 0) + (side === "from" ? radians : -radians) / RADIANS_PER_DEGREE;
  const angle = degrees * RADIANS_PER_DEGREE;
  if (type === "Ideal") return { ...branch, shiftDeg: turned(steps * angle || 2 * Math.asin((steps * share) / 2)) };

  const [re, im] = [1 + steps * share * Math.cos(angle), steps * share * Math.sin(angle)];
  // A tap at the star point divides the ratio on that side by what it would multiply the terminal's.
  const reciprocal = row.flag("tap_at_star_point") || undefined;
  const key = side === "to" || reciprocal ? "toRatio" : "ratio";
  const rated = branch[key] ?? 1;
  const changer = {
    side: reciprocal ? "to" : side,
    position,
    minPosition: row.number(`${tap}_min`, position),
    maxPosition: row.number(`${tap}_max`, position),
    step: rated * share * Math.cos(angle),
    reciprocal,
  } as const;
  return {
    ...branch,
    shiftDeg: turned(Math.atan2(im, re)),
    [key]: reciprocal ? rated / Math.hypot(re, im) : rated * Math.hypot(re, im),
    tapChanger: tap === "tap" && degrees % 180 === 0 ? changer : branch.tapChanger,
  };
}

/** The row that has a transformer's short-circuit voltages at its present tap. */
const impedancesOf = (row: PandapowerRow, taps: Steps | undefined): PandapowerRow =>
  taps?.get(row.number("tap_pos")) ?? row;

/**
 * Applies the present step of a characteristic table to one side of a branch. The tap can move if the table has every step
 * of its range, and shifts the phase alike in all. `impedanceAt` is proportional to the branch's at a step.
 */
function tabulated(
  branch: Branch,
  row: PandapowerRow,
  taps: Steps,
  side: "from" | "to",
  impedanceAt: (step: PandapowerRow) => Impedance,
): Branch {
  const [position, present, key] = [
    row.number("tap_pos"),
    impedancesOf(row, taps),
    side === "to" ? "toRatio" : "ratio",
  ] as const;
  const [rated, degrees] = [branch[key] ?? 1, present.number("angle_deg", 0)];
  const [minPosition, maxPosition] = ["tap_min", "tap_max"].map((column) => row.number(column, position));
  const range = [...taps].filter(([at]) => at >= minPosition && at <= maxPosition).sort(([a], [b]) => a - b);
  const table = range.map(([, step]) => ({ ratio: step.number("voltage_ratio"), ...impedanceAt(step) }));
  const canMove =
    range.length > 1 &&
    range.every(([at, step], n) => at === minPosition + n && step.number("angle_deg", 0) === degrees) &&
    range.length === maxPosition - minPosition + 1;
  const step = canMove ? (rated * (table[table.length - 1].ratio - table[0].ratio)) / (table.length - 1) : 0;
  return {
    ...branch,
    shiftDeg: (branch.shiftDeg ?? 0) + (side === "from" ? degrees : -degrees),
    [key]: rated * present.number("voltage_ratio"),
    tapChanger: canMove ? { side, position, minPosition, maxPosition, step, table } : undefined,
  };
}

/** Gives a branch's tap changer the voltage band of its controller. The branch's `from` end is the winding on side `winding`. */
function controlled(
  elements: Elements,
  row: PandapowerRow,
  branch: Branch,
  winding: string,
  controller?: TapController,
): Branch {
  if (!controller || !row.common.inService) return branch;
  const { side, minVm, maxVm, continuous } = controller;
  const { tapChanger } = branch;
  if (!tapChanger?.step || tapChanger.minPosition === tapChanger.maxPosition) {
    elements.notAssessed("tap control of a transformer without a range of in-phase taps", row.id);
    return branch;
  }
  const holds = { bus: row.number(`${side}_bus`), minVm, maxVm };
  return {
    ...branch,
    tapChanger: { ...tapChanger, holds, controlledSide: side === winding ? "from" : "to", continuous },
  };
}

function refuseSpecial(elements: Elements, row: PandapowerRow): void {
  if (!row.common.inService) return;
  if (row.flag("tap_dependent_impedance")) elements.refuse(`the spline characteristic of ${row.id}`);
  if (row.flag("tap_dependency_table") && row.flag("tap_at_star_point"))
    elements.refuse(`the tap table of ${row.id}, whose tap is at the star point`);
  if (["resistance", "reactance"].some((part) => row.number(`leakage_${part}_ratio_hv`, 0.5) !== 0.5)) {
    elements.refuse(`the uneven split of the leakage impedance of ${row.id}`);
  }
}

/** `scale` refers the no-load current to another rating. */
function noLoad(
  row: PandapowerRow,
  { piModel }: SavedOptions,
  scale = 1,
): { noLoadKw: number; i0Percent: number; piModel: boolean } {
  return { noLoadKw: row.number("pfe_kw", 0), i0Percent: row.number("i0_percent", 0) * scale, piModel };
}

export function addTransformer(elements: Elements, row: PandapowerRow, context: BranchContext): void {
  refuseSpecial(elements, row);
  const { options, controller, taps } = context;
  const [from, to] = [row.number("hv_bus"), row.number("lv_bus")];
  const [fromKv = 1, toKv = 1] = [elements.bus(from).kv, elements.bus(to).kv];
  const impedanceAt = (it: PandapowerRow): Impedance =>
    leakage(it.number("vk_percent") / 100, it.number("vkr_percent") / 100);
  const impedance = impedanceAt(impedancesOf(row, taps));
  const ratedVm = [row.number("vn_hv_kv") / fromKv, row.number("vn_lv_kv") / toKv] as const;
  const section = transformerSection({ mva: row.number("sn_mva"), impedance, ratedVm, ...noLoad(row, options) }, toKv);
  const shiftDeg = options.voltageAngles ? row.number("shift_degree", 0) : 0;
  let branch: Branch = { ...row.common, ...section, from, to, shiftDeg, ratedByPower: options.ratedByPower };
  for (const tap of ["tap", "tap2"]) {
    const side = row.text(`${tap}_side`);
    if (side !== "hv" && side !== "lv") continue;
    const end = side === "hv" ? "from" : "to";
    branch = taps && tap === "tap" ? tabulated(branch, row, taps, end, impedanceAt) : tapped(branch, row, tap, end);
  }
  addParallel(elements, row, controlled(elements, row, branch, "hv", controller), context);
}

/** The magnetising admittance of a three-winding transformer that has it at the star point. */
function starLosses(row: PandapowerRow, mva: number): Admittance {
  const gMw = row.number("pfe_kw", 0) / 1000;
  return { gMw, bMvar: -Math.sqrt(Math.max(0, ((row.number("i0_percent", 0) / 100) * mva) ** 2 - gMw ** 2)) };
}

export function addThreeWinding(elements: Elements, row: PandapowerRow, context: BranchContext): void {
  refuseSpecial(elements, row);
  const { options, controller, taps } = context;
  const sides = ["hv", "mv", "lv"];
  const lossSide = row.text("loss_side") || options.lossSide;
  const tapSide = row.text("tap_side");
  const mva = sides.map((side) => row.number(`sn_${side}_mva`));
  // Each pair's impedance is stated on the smaller of its two ratings.
  const [z12, z23, z31] = sides.map((side, w): Impedance => {
    const scale = mva[0] / Math.min(mva[w], mva[(w + 1) % 3]) / 100;
    const stated = impedancesOf(row, taps);
    return leakage(stated.number(`vk_${side}_percent`) * scale, stated.number(`vkr_${side}_percent`) * scale);
  });
  if (taps && controller)
    elements.notAssessed("the change of a three-winding transformer's impedances as its tap moves", row.id);
  const kv = row.number("vn_hv_kv");
  const { equipment, star } = elements.addStar(row.id, { kv, inService: row.common.inService });
  starLegs(z12, z23, z31).forEach((impedance, w) => {
    const from = row.number(`${sides[w]}_bus`);
    const ratedVm = [row.number(`vn_${sides[w]}_kv`) / (elements.bus(from).kv ?? 1), 1] as const;
    const losses = sides[w] === lossSide && noLoad(row, options, mva[w] / mva[0]);
    const section = transformerSection({ mva: mva[0], impedance, ratedVm, ...losses }, kv);
    const own = {
      id: `${equipment}/${w + 1}`,
      ratingMva: mva[w],
      nameplateMva: mva[w],
      shiftDeg: options.voltageAngles ? -row.number(`shift_${sides[w]}_degree`, 0) : 0,
      ratedByPower: options.ratedByPower,
      toShunt: w === 0 && lossSide === "star" ? starLosses(row, mva[0]) : undefined,
    };
    const branch = { ...row.common, ...section, ...own, from, to: star, equipment };
    const withTaps = (): Branch =>
      taps ? tabulated(branch, row, taps, "from", () => ({ r: 1, x: 1 })) : tapped(branch, row, "tap", "from");
    const winding = tapSide === sides[w] ? withTaps() : branch;
    const isControlled = w === Math.max(0, sides.indexOf(tapSide));
    addParallel(
      elements,
      row,
      isControlled ? controlled(elements, row, winding, sides[w], controller) : winding,
      context,
    );
  });
}
