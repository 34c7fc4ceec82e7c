import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { CgmesWriter, substationTree } from "../../../test/support/cgmes.js";
import { fuzz, mutate, mutateNumber } from "../../../test/support/mutate.js";
import { inlineContext } from "../../core/context.js";
import { solvePowerFlow } from "../../network/power-flow.js";
import { faultLevels } from "../../network/short-circuit/fault-levels.js";
import { withFiles } from "../files.js";
import { networkFrom } from "./build-network.js";
import { readNetwork } from "./read-network.js";

const bytesOf = (files) => Object.fromEntries(Object.entries(files).map(([name, it]) => [name, Buffer.from(it)]));
const readFrom = (files, path = "/m", context = undefined) =>
  withFiles(new Map(Object.entries(bytesOf(files)).map(([name, it]) => [`/m/${name}`, it])), () =>
    readNetwork(path, context),
  );
const read = (model) => readFrom(model.files());
const solve = async (model, options) => solvePowerFlow(await read(model), options);
const at = (result, id) => result.buses.find((bus) => bus.id === `_${id}`);
const close = (values, digits = 7) => values.map((it) => expect.closeTo(it, digits));

/** A source, a 110 kV line, a transformer and a 20 kV load. */
function feeder(options = {}, { line = ["A", "B"], load = { p: 20, q: 8 } } = {}) {
  const model = new CgmesWriter(options).node("A", 110).node("B", 110).node("C", 20).slack("A", 113.3);
  model.equipment("ACLineSegment", "L", line, { r: 3, x: 9, bch: 8e-5 });
  model.transformer(
    "T",
    ["B", "C"],
    [
      { ratedU: 115, ratedS: 40, r: 1.3225, x: 39.675 },
      { ratedU: 21, ratedS: 40 },
    ],
  );
  return model.equipment("EnergyConsumer", "D", ["C"], {}, load);
}
const STEPS = { lowStep: 1, highStep: 19, neutralStep: 10, normalStep: 10 };
const ratioTap = (model, end, ssh, eq = {}) =>
  model.add(
    "RatioTapChanger",
    "tap",
    { ...STEPS, stepVoltageIncrement: 1.5, TransformerEnd: `#T.end${end}`, ...eq },
    ssh,
  );

test("a profile that was not copied is refused, and other XML files are passed over", async () => {
  const files = feeder().files();
  await expect(readFrom({ ...files, "notes.xml": "<notes/>" })).resolves.toHaveProperty("buses");
  await expect(readFrom({ ...files, "2030_SV_001.xml": "" })).rejects.toThrow(/SV_001.xml: .* holds no RDF/);
});

test.each([2.4, 3].flatMap((version) => [false, true].map((nodeBreaker) => ({ version, nodeBreaker }))))(
  "a model equals the same network in Headroom's format (%o)",
  async (options) => {
    const taps = { stepPercent: 1.5, min: -9, max: 9, side: "to" };
    const ours = networkFrom({
      buses: [110, 110, 20].map((kv, id) => ({ id, kv })),
      lines: [{ from: 0, to: 1, rOhm: 3, xOhm: 9, bMicroS: 80 }],
      transformers: [
        {
          from: 1,
          to: 2,
          mva: 40,
          ukPercent: Math.hypot(12, 0.4),
          loadLossKw: 160,
          fromKv: 115,
          toKv: 21,
          taps,
          tap: 2,
        },
      ],
      loads: [{ bus: 2, pMw: 20, qMvar: 8 }],
      generators: [{ bus: 0, slack: true, vm: 1.03 }],
    });
    const [result, expected] = [await solve(ratioTap(feeder(options), 2, { step: 12 })), solvePowerFlow(ours)];
    expect(result.buses.map(({ id }) => id)).toEqual(["_A", "_B", "_C"]);
    for (const key of ["vm", "vaDeg"])
      expect(result.buses.map((it) => it[key])).toEqual(close(expected.buses.map((it) => it[key])));
    expect(result.branches[1]).toMatchObject({ id: "T", loading: expect.closeTo(expected.branches[1].loading, 7) });
  },
);

test("an EnergySource and an equivalent that gives power feed faults, or are named as lacking data", async () => {
  const source = (eq) => read(feeder().equipment("EnergySource", "S", ["C"], eq, { activePower: -2 }));
  const stated = await source({ r: 0, x: 4.4 });
  expect(stated.loads.at(-1).shortCircuit).toEqual({ kind: "feeder", mva: expect.closeTo(100, 9), rToX: 0 });
  const equivalent = await read(feeder().equipment("EquivalentInjection", "S", ["C"], {}, { p: -2, q: 0 }));
  for (const network of [await source({}), equivalent])
    expect(() => faultLevels(network)).toThrow(/no short-circuit power [^;]*\bS;/);
});

test("reading a large model reports progress and can be aborted", async () => {
  const files = feeder().files();
  const [name] = Object.keys(files);
  files[name] = files[name].replace("</rdf:RDF>", `${"<cim:Diagram/>".repeat(2e6)}</rdf:RDF>`);
  const abort = new AbortController();
  const context = inlineContext({ signal: abort.signal, progress: ({ stage }) => abort.abort(new Error(stage)) });
  await expect(readFrom(files, "/m", context)).rejects.toThrow("Reading the model's files");
});

describe("files", () => {
  const files = feeder().files();
  const single = (name) => zipSync(bytesOf({ [name]: files[name] }));
  const zips = Object.fromEntries(Object.keys(files).map((name) => [name.replace("xml", "zip"), single(name)]));
  const later = feeder({}, { load: { p: 30, q: 8 } }).files("2024-01-01T01:00:00Z")["SSH.xml"];

  test.each([
    [files, "EQ.xml"],
    [{ ...files, "later.xml": later, "meter.xml": "<feed/>" }, "SSH.xml"],
    [zips, "TP.zip"],
    [{ "all.zip": zipSync(bytesOf({ ...files, "__MACOSX/._EQ.xml": "x" })), "later.xml": later }, "all.zip"],
    [{ "ALL.ZIP": zipSync({ folder: zips }) }, "ALL.ZIP"],
    [{ ...files, "EQ.xml": Buffer.from(`\ufeff${files["EQ.xml"].replace("utf-8", "UTF-16")}`, "utf16le") }, "EQ.xml"],
  ])("loose, zipped or nested, they give one network (%#)", async (held, name) => {
    expect(solvePowerFlow(await readFrom(held, `/m/${name}`))).toEqual(await solve(feeder()));
  });

  const edited = (name, from, to) => ({ ...files, [name]: files[name].replaceAll(from, to) });
  test.each([
    [{ ...files, "later.xml": later }, /later\.xml:\d+: `p` of EnergyConsumer D is 30 here.* more than one case/],
    [{ "EQ.xml": files["EQ.xml"], "TP.xml": files["TP.xml"] }, /EQ\.xml:\d+: EnergyConsumer D has no `p`.* SSH/],
    [{ "EQ.xml": files["EQ.xml"], "SSH.xml": files["SSH.xml"] }, /has no node.* TP file/],
    [edited("TP.xml", "#_kv20", "#_other"), /TP\.xml:\d+: .* BaseVoltage other.* boundary set/],
    [
      edited("EQ.xml", "EnergyConsumer", "FrequencyConverter"),
      /EQ\.xml:\d+: Headroom does not model FrequencyConverter D/,
    ],
    [edited("EQ.xml", "cim16", "cim14"), /EQ\.xml:2: This file is CIM 14/],
    [edited("EQ.xml", ">9<", ">9,5<"), /`x` of ACLineSegment L is not a number/],
    [edited("SSH.xml", "</rdf:RDF>", ""), /SSH\.xml:\d+: This is not well-formed XML/],
    [edited("SSH.xml", "md:FullModel", "dm:DifferenceModel"), /SSH\.xml:3: This file holds changes/],
    [{ "a.zip": "text" }, /a\.zip: This ZIP archive cannot be unpacked/],
    [{ "a.zip": zipSync({ "b.zip": zipSync({ "c.zip": zipSync(zips) }) }) }, /nested more than 3 deep/],
    [{ "notes.txt": "" }, /holds no CGMES files/],
  ])("a fault is refused with its file and line (%#)", async (held, message) => {
    await expect(readFrom(held)).rejects.toThrow(message);
  });
});

test("without SSH, the solved state gives the loads and the voltage of the only source", async () => {
  const model = feeder().write("SV", "SvPowerFlow", "flow", { Terminal: "#D.1", p: 20, q: 8 });
  const { "SSH.xml": _, ...files } = model.write("SV", "SvVoltage", "v", { TopologicalNode: "#A", v: 113.3 }).files();
  expect(at(solvePowerFlow(await readFrom(files)), "C").vm).toBeCloseTo(at(await solve(feeder()), "C").vm, 7);
});

test("a disconnected terminal leaves a line charged from its other end", async () => {
  const model = feeder().equipment("ACLineSegment", "stub", ["A", "!B"], { r: 0, x: 1e-3, bch: 1e-3 });
  expect((await solve(model)).branches[1].qFromMvar).toBeCloseTo(-1e-3 * 113.3 ** 2, 4);
});

test("an open switch splits a TopologicalNode that still spans it", async () => {
  const model = (open) =>
    new CgmesWriter({ nodeBreaker: true })
      .node("A", 20, "A")
      .node("A2", 20, "A")
      .slack("A", 20)
      .equipment("EnergyConsumer", "near", ["A"], {}, { p: 1, q: 0 })
      .equipment("EnergyConsumer", "far", ["A2"], {}, { p: 3, q: 0 })
      .equipment("Breaker", "coupler", ["A", "A2"], { normalOpen: false }, { open });
  expect(await solve(model(false))).toMatchObject({ buses: [{ id: "_TA" }], unsuppliedMw: 0 });
  expect(await solve(model(true))).toMatchObject({ unsupplied: ["_A2"], unsuppliedMw: 3 });
});

test("the switches alone give the buses of the TP profile", async () => {
  const { "TP.xml": _, ...withoutTp } = substationTree(7).files();
  const vms = ({ buses }) => buses.map(({ vm }) => vm);
  expect(vms(solvePowerFlow(await readFrom(withoutTp)))).toEqual(close(vms(await solve(substationTree(7)))));
});

test("limits: the lowest PATL, the longest TATL, and the tightest voltages", async () => {
  const model = feeder();
  for (const [id, type, terminal, kind, value, acceptableDuration] of [
    ["a", "CurrentLimit", "L.1", "patl", 500],
    ["b", "CurrentLimit", "L.2", "patl", 400],
    ["c", "CurrentLimit", "L.2", "tatl", 450, 900],
    ["d", "CurrentLimit", "L.2", "tatl", 480, 60],
    ["e", "CurrentLimit", "L.2", "patlt", 300],
    ["f", "VoltageLimit", "D.1", "lowVoltage", 19],
    ["g", "VoltageLimit", "T.2", "lowVoltage", 19.5],
  ]) {
    model.add("OperationalLimitType", `${id}t`, { limitType: `LimitTypeKind.${kind}`, acceptableDuration });
    model.add("OperationalLimitSet", `${id}s`, { Terminal: `#${terminal}` });
    model.add(type, id, { OperationalLimitSet: `#${id}s`, OperationalLimitType: `#${id}t`, value });
  }
  const { branches, buses } = await read(model);
  expect([branches[0].ratingMva, branches[0].emergencyMva]).toEqual(close([44, 49.5].map((it) => it * Math.sqrt(3))));
  expect(buses[2].minVm).toBe(0.975);
});

describe("tap changers", () => {
  test.each([
    ["Linear", { stepPhaseShiftIncrement: 2 }, 1, 8],
    ["Symmetrical", { voltageStepIncrement: 5 }, 1, (360 / Math.PI) * Math.atan(0.1)],
    [
      "Asymmetrical",
      { voltageStepIncrement: 5, windingConnectionAngle: 90 },
      Math.hypot(1, 0.2),
      (180 / Math.PI) * Math.atan(0.2),
    ],
  ])("a %s phase shifter on end 1 makes the other end lag", async (kind, eq, ratio, shiftDeg) => {
    const model = feeder().add(
      `PhaseTapChanger${kind}`,
      "shift",
      { ...STEPS, ...eq, TransformerEnd: "#T.end1" },
      { step: 14 },
    );
    const [plain, shifted] = [(await read(feeder())).branches[1], (await read(model)).branches[1]];
    expect([shifted.ratio / plain.ratio, shifted.shiftDeg]).toEqual(close([ratio, shiftDeg]));
  });

  test("a phase shifter's reactance reaches xMax at its last step", async () => {
    const eq = { ...STEPS, voltageStepIncrement: 2, xMin: 39.675, xMax: 79.35, TransformerEnd: "#T.end1" };
    const { branches } = await read(feeder().add("PhaseTapChangerSymmetrical", "shift", eq, { step: 19 }));
    expect(branches[1].xOhm).toBeCloseTo(2 * 0.12 * 10, 9);
  });

  const tabular = (ssh) => {
    const model = ratioTap(feeder(), 1, ssh, { RatioTapChangerTable: "#table", TapChangerControl: "#oltc" });
    model
      .add("RatioTapChangerTable", "table", {})
      .control("oltc", "T.2", 21.6, { targetDeadband: 0.4, discrete: true });
    for (let step = 1; step < 20; step++) {
      const point = { step, ratio: 1.012 ** (step - 10), x: 2 * (10 - step), RatioTapChangerTable: "#table" };
      model.add("RatioTapChangerTablePoint", `point${step}`, point);
    }
    return model;
  };

  test("a regulating tap follows its table, and starts where the solved state left it", async () => {
    const regulated = await solve(tabular({ step: 10, controlEnabled: true }), { regulate: true });
    const step = regulated.branches[1].tapPosition;
    expect(Math.abs(at(regulated, "C").vm - 1.08)).toBeLessThan(0.01);
    expect(at(await solve(tabular({ step })), "C").vm).toBeCloseTo(at(regulated, "C").vm, 7);
    const saved = (controlEnabled) =>
      tabular({ step: 10, controlEnabled }).write("SV", "SvTapStep", "sv", { TapChanger: "#tap", position: 4 });
    expect([
      (await solve(saved(true))).branches[1].tapPosition,
      (await solve(saved(false))).branches[1].tapPosition,
    ]).toEqual([4, 10]);
  });
});

test("shunts add up their sections, and a load's exponent of 2 is an impedance", async () => {
  const linear = feeder().equipment(
    "LinearShuntCompensator",
    "S",
    ["C"],
    { bPerSection: 0.005, maximumSections: 4 },
    { sections: 3 },
  );
  const nonlinear = feeder().equipment("NonlinearShuntCompensator", "S", ["C"], {}, { sections: 2 });
  for (const [n, b] of [0.01, 0.005, 0.1].entries()) {
    nonlinear.add("NonlinearShuntCompensatorPoint", `p${n}`, {
      NonlinearShuntCompensator: "#S",
      sectionNumber: n + 1,
      b,
    });
  }
  const load = feeder().add("LoadResponseCharacteristic", "z", { exponentModel: true, qVoltageExponent: 2 });
  load.equipment("EnergyConsumer", "S", ["C"], { LoadResponse: "#z" }, { p: 0, q: -6 });
  const results = [await solve(linear), await solve(nonlinear), await solve(load)];
  expect(results[0].shunts[0].bMvar).toBeCloseTo(6, 9);
  expect(results.map((it) => at(it, "C").vm)).toEqual(close(results.map(() => at(results[0], "C").vm)));
});

const withMachine = (model) => {
  model.add("ReactiveCapabilityCurve", "curve", {}).control("remote", "T.1", 113);
  for (const [xvalue, y2value] of [
    [0, 12],
    [10, 4],
  ])
    model.add("CurveData", `c${xvalue}`, { Curve: "#curve", xvalue, y1value: -5, y2value });
  const eq = { RegulatingControl: "#remote", InitialReactiveCapabilityCurve: "#curve", maxQ: 99 };
  return model.equipment("SynchronousMachine", "G", ["C"], eq, { p: -5, q: 0, controlEnabled: true });
};

test("a machine regulates a remote bus, within its capability curve", async () => {
  expect(at(await solve(withMachine(feeder())), "B").vm).toBeCloseTo(113 / 110, 5);
  expect((await solve(withMachine(feeder()), { qLimits: true })).generators[0]).toMatchObject({
    pMw: 5,
    qMvar: 8,
    atLimit: true,
  });
});

test("a line may join buses of different nominal voltage, and a border's two equivalents give way to each other", async () => {
  const home = feeder().node("X", 120).equipment("ACLineSegment", "tie", ["A", "X"], { r: 0, x: 5 });
  home.equipment("EquivalentInjection", "abroad", ["X"], {}, { p: 40, q: 0 });
  expect((await solve(home)).branches[1].pFromMw).toBeCloseTo(40, 5);
  const other = new CgmesWriter().equipment("EquivalentInjection", "home", ["X"], {}, { p: -35, q: 0 }).files();
  const both = {
    ...home.files(),
    ...Object.fromEntries(Object.entries(other).map(([name, it]) => [`other-${name}`, it])),
  };
  expect(at(solvePowerFlow(await readFrom(both)), "X").vm).toBeCloseTo(113.3 / 120, 7);
});

const withHvdc = (model, type = "VsConverter") => {
  const kind = (it) => `VsPpccControlKind.${it}`;
  model.equipment(type, "sender", ["A"], { idleLoss: 0.2 }, { p: 0, q: 0, pPccControl: kind("pPcc"), targetPpcc: 10 });
  model.equipment(type, "receiver", ["B"], { idleLoss: 0.3 }, { p: 0, q: 0, pPccControl: kind("udc"), targetUdc: 50 });
  model.add("DCLineSegment", "cable", { resistance: 5 });
  for (const end of ["sender", "receiver"]) {
    model
      .add("DCNode", `${end}n`, {})
      .add("DCTerminal", `${end}c`, { DCConductingEquipment: "#cable", DCNode: `#${end}n` });
    model.add("ACDCConverterDCTerminal", `${end}t`, { DCConductingEquipment: `#${end}`, DCNode: `#${end}n` });
  }
  return model;
};

test("the converter that sets the DC voltage delivers the other's MW, less the losses", async () => {
  expect((await solve(withHvdc(feeder()))).generators.slice(1).map(({ pMw }) => pMw)).toEqual(close([-10, 9.3]));
  await expect(read(withHvdc(feeder(), "CsConverter"))).rejects.toThrow(/reactive power of CsConverter sender/);
});

test("a damaged file or archive gives an input error or a result without NaN", async () => {
  const model = ratioTap(withHvdc(withMachine(feeder({ nodeBreaker: true }))), 1, { step: 11 });
  model.node("B2", 110).equipment("Breaker", "Q", ["B", "B2"], {}, { open: false });
  const files = model
    .equipment("LinearShuntCompensator", "S", ["B2"], { bPerSection: 1e-4, maximumSections: 2 }, { sections: 1 })
    .files();
  const solved = async (held) => solvePowerFlow(await readFrom(held), { regulate: true, qLimits: true });
  for (const name of Object.keys(files)) {
    for (const damage of [mutate, mutateNumber]) {
      const { read, refused } = await fuzz(files[name], (it) => solved({ ...files, [name]: it }), { runs: 60, damage });
      expect(Math.min(read, refused)).toBeGreaterThan(0);
    }
  }
  expect(
    (await fuzz(zipSync(bytesOf(files), { mtime: "2024-01-01" }), (it) => solved({ "a.zip": it }), { runs: 40 }))
      .refused,
  ).toBeGreaterThan(0);
});
