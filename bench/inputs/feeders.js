// Distribution feeders that need cables and curtailment, as studies. All use the rural feeder's year of profiles.
import { readNetwork } from "../../dist/index.js";
import { seededRandom } from "../../dist/numerics/random.js";
import { reference } from "../measure.js";
import { ruralStudy } from "./rural.js";

export const curtailment = { costPerMwh: 80, maxShare: 0.03 };
export const lines = [{ kv: 20, rOhmPerKm: 0.061, xOhmPerKm: 0.1, cNfPerKm: 400, maxA: 610, costPerKm: 180_000 }];

function mvCables(kv) {
  return [
    { kv, rOhmPerKm: 0.206, xOhmPerKm: 0.116, cNfPerKm: 250, maxA: 319, costPerKm: 95_000 },
    { kv, rOhmPerKm: 0.122, xOhmPerKm: 0.112, cNfPerKm: 304, maxA: 421, costPerKm: 120_000 },
    { ...lines[0], kv },
  ];
}

const LV_CABLES = [
  { kv: 0.4, rOhmPerKm: 0.208, xOhmPerKm: 0.08, maxA: 270, costPerKm: 70_000 },
  { kv: 0.4, rOhmPerKm: 0.127, xOhmPerKm: 0.08, maxA: 357, costPerKm: 85_000 },
];

function studyOf(network, more) {
  return {
    ...{ kind: "grid", network, pricePerMwh: 80, economics: { currency: "EUR", discountRate: 0.06 } },
    profiles: { file: reference("networks", "mv-rural", "profiles.csv") },
    loads: [{ type: "*", profile: "{type}" }],
    renewables: [{ type: "*", profile: "{type}" }],
    ...more,
  };
}

/** The rural feeder with its wind farms scaled by `wind`. */
async function windyRural(folder, wind, more) {
  const study = await ruralStudy(folder, more);
  const scaled = (it) => (it.profile.startsWith("wind") ? { ...it, mw: it.mw * wind } : it);
  return { ...study, renewables: study.renewables.map(scaled) };
}

/** Oberrhein with PV of `pv` times each load, and wind farms of `windMw` by bus. */
async function oberrhein(pv, windMw, more) {
  const file = reference("networks", "mv_oberrhein.json");
  const { loads } = await readNetwork(file);
  const solar = loads.map(({ bus, pMw }, n) => ({ bus, mw: pv * pMw, profile: `pv${"ABC"[n % 3]}` }));
  const wind = Object.entries(windMw).map(([bus, mw], n) => ({ bus: +bus, mw, profile: `wind${"AB"[n % 2]}` }));
  return studyOf(file, { loads: [{ type: "*", profile: "rural" }], renewables: [...solar, ...wind], ...more });
}

/** Baran and Wu's 33 buses, as overhead lines of 0.6 Ω/km and 200 A. `plants` are a bus, a profile and MW. */
async function baranWu(load, plants, more) {
  const { buses, branches, loads } = await readNetwork(reference("networks", "case33bw.m"));
  const network = {
    buses: buses.map(({ id }) => ({ id, kv: 12.66, minVm: 0.94, maxVm: 1.05 })),
    lines: branches
      .filter(({ inService }) => inService !== false)
      .map(({ from, to, rOhm, xOhm }) => ({ from, to, rOhm, xOhm, km: rOhm / 0.6, ratingMva: 4.39 })),
    loads: loads.map(({ bus, pMw, qMvar }, n) => ({
      bus,
      pMw: load * pMw,
      qMvar: load * qMvar,
      type: n % 3 ? "rural" : "comm",
    })),
    generators: [{ bus: 1, slack: true, vm: 1.02 }, ...plants.map(([bus, type, pMw]) => ({ bus, type, pMw }))],
  };
  return studyOf(network, more);
}

/** A random radial network with laterals behind one tapped transformer, at low or medium voltage. */
function randomTree(seed, level, count, generation, more) {
  const random = seededRandom(seed);
  const between = (low, high) => low + (high - low) * random.uniform();
  const { hv, kv, km, mw, conductor, unit } = {
    lv: {
      ...{ hv: 20, kv: 0.4, km: 0.045, mw: 0.005, conductor: { rOhmPerKm: 0.443, xOhmPerKm: 0.085, maxA: 179 } },
      unit: { mva: 0.63, ukPercent: 4, loadLossKw: 6.5, taps: { stepPercent: 2.5, min: -2, max: 2 } },
    },
    mv: {
      ...{
        hv: 110,
        kv: 20,
        km: 1.1,
        mw: 0.3,
        conductor: { rOhmPerKm: 0.42, xOhmPerKm: 0.36, cNfPerKm: 10, maxA: 260 },
      },
      unit: { mva: 40, ukPercent: 14, loadLossKw: 150, taps: { stepPercent: 1.5, min: -4, max: 4 } },
    },
  }[level];
  const ids = Array.from({ length: count }, (_, n) => n + 2);
  // Three feeders take the buses in turn. A bus hangs on the last of its feeder, or on one a little further back.
  const parentOf = (id) => (id < 5 ? 1 : Math.max(2 + ((id - 2) % 3), id - 3 * (random.uniform() < 0.7 ? 1 : 3)));
  const typeOf = () =>
    (level === "mv" && random.uniform() < 0.12 ? "wind" : "pv") + "AB"[random.uniform() < 0.5 ? 0 : 1];
  const plants = ids.map((bus) => ({ bus, type: typeOf() }));
  const network = {
    conductors: { old: conductor },
    buses: [{ id: 0, kv: hv }, ...[1, ...ids].map((id) => ({ id, kv, minVm: 0.95, maxVm: 1.06 }))],
    lines: ids.map((to) => ({ from: parentOf(to), to, conductor: "old", km: km * between(0.3, 1.7) })),
    transformers: [{ from: 0, to: 1, ...unit }],
    loads: ids.map((bus) => ({
      bus,
      type: bus % 4 ? "rural" : "comm",
      pMw: mw * between(0.5, 1.5),
      powerFactor: 0.95,
    })),
    generators: [
      { bus: 0, slack: true, vm: 1.025 },
      ...plants.map((it) => ({
        ...it,
        pMw: generation * mw * between(0.2, 1.8) * (it.type.startsWith("wind") ? 2.5 : 1),
      })),
    ],
  };
  return studyOf(network, more);
}

const intact = { outages: false };
const DISTRIBUTED = [
  [18, "windA", 1.6],
  [33, "pvA", 3.5],
  [25, "windB", 3],
  [14, "pvB", 1.5],
  [22, "pvC", 1.5],
];

/** By name: a function from a scratch folder to a study. */
export const FEEDERS = {
  rural: (folder) => ruralStudy(folder, { measures: { curtailment, lines } }),
  "rural, twice the PV": (folder) => ruralStudy(folder, { pv: 2, measures: { curtailment, lines } }),
  "rural, 1.5 times the PV, fixed taps": (folder) =>
    ruralStudy(folder, { pv: 1.5, measures: { curtailment, lines, taps: false } }),
  "rural, 1.4 times the wind": (folder) =>
    windyRural(folder, 1.4, {
      ...{ storage: undefined, stations: undefined, limits: intact },
      measures: { curtailment: { costPerMwh: 120, maxShare: 0.05 }, lines: mvCables(20) },
    }),
  Oberrhein: () =>
    oberrhein(
      2.2,
      { 190: 7, 159: 6, 111: 6 },
      {
        limits: { minVm: 0.95, maxVm: 1.06 },
        measures: { curtailment, lines: mvCables(20).slice(1) },
      },
    ),
  "33 buses": () => baranWu(1, DISTRIBUTED, { limits: intact, measures: { curtailment, lines: mvCables(12.66) } }),
  "33 buses, 1.7 times the load": () =>
    baranWu(1.7, DISTRIBUTED, { measures: { curtailment: { costPerMwh: 60, maxShare: 0.1 }, lines: mvCables(12.66) } }),
  "low voltage": () => randomTree(1, "lv", 60, 3.5, { limits: intact, measures: { curtailment, lines: LV_CABLES } }),
  "overhead lines": () => randomTree(2, "mv", 54, 2.6, { measures: { curtailment, lines: mvCables(20) } }),
  "overhead lines, second draw": () => randomTree(7, "mv", 75, 3, { measures: { curtailment, lines: mvCables(20) } }),
  "low voltage, second draw": () =>
    randomTree(9, "lv", 45, 2.6, { measures: { curtailment, lines: LV_CABLES, taps: false } }),
  "Oberrhein, fixed taps": () =>
    oberrhein(
      1.2,
      { 190: 5, 159: 4, 111: 5 },
      {
        limits: { minVm: 0.95, maxVm: 1.08 },
        measures: { curtailment, lines: mvCables(20).slice(1), taps: false },
      },
    ),
};
