import { describe, expect, test } from "vitest";
import { fuzz, mutate, mutateNumber } from "../../../test/support/mutate.js";
import { solvePowerFlow } from "../../network/power-flow.js";
import { studyState } from "../../network/study.js";
import { parseMatpower } from "./matpower.js";
import { matpowerText } from "./matpower-writer.js";
import { parseRaw } from "./raw.js";

/** The order of the sections, from each version's manual. */
function sectionsOf(version) {
  const middle = "trafo area dc vsc tables mtdc groups zones transfers owners facts switched gne induction";
  if (version === 30)
    return "bus load gen line trafo area dc vsc switched tables mtdc groups zones transfers owners facts";
  return version < 34
    ? `bus load shunt gen line ${middle}`
    : `system bus load shunt gen line breaker ${middle} substation`;
}

const BASE = { bus: "1,'A',110,3\n2,'B',110,1", load: "2,'1',1,1,1,70,25", gen: "1,'1'", line: "1,2,'1',0.02,0.2" };

function text(version, given, head = `0,100,${version},0,1,50`) {
  const all = { ...BASE, ...given };
  const sections = sectionsOf(version).split(" ");
  return `${head}\n\n\n${sections.map((it) => (all[it] ? `${all[it]}\n0 / end of ${it}` : "0")).join("\n")}\nQ`;
}
const raw = (...args) => parseRaw(text(...args), "a.raw");
const flow = (network, options) => solvePowerFlow(network, options);
const close = (values, digits = 6) => values.map((it) => expect.closeTo(it, digits));
const vms = (network, options) => flow(network, options).buses.map(({ vm }) => vm);
const NINE = ",0".repeat(9);

describe("files of other programs", () => {
  const SHUNT = "2,1,0,1,1.03,0.99,0,100,'',4,2,4";
  /** Each section closed by a comment that names it and the next. */
  const labelled = (version, sections) =>
    `0,100,${version}\n\n\n${Object.entries(sections)
      .map(([name, data], n, all) => `${data}\n0 / END OF ${name} DATA, BEGIN ${all[n + 1]?.[0] ?? "GNE"} DATA`)
      .join("\n")}\nQ`;
  const FIRST = { BUS: BASE.bus, LOAD: BASE.load, "FIXED SHUNT": "", GENERATOR: BASE.gen, BRANCH: BASE.line };

  test("sections that the comments leave out are empty", () => {
    const TRANSFORMER = "1,2,0,'2'\n0,0.1\n1\n1";
    const short = labelled(34, { ...FIRST, TRANSFORMER, AREA: "", ZONE: "1,'Z'", "SWITCHED SHUNT": SHUNT });
    expect(parseRaw(short, "a.raw")).toEqual(raw(34, { trafo: TRANSFORMER, switched: SHUNT }, "0,100,34"));
  });

  test("equipment in the place of a section that is passed over is refused", () => {
    const early = text(33, { owners: SHUNT }).replace("end of owners", "END OF SWITCHED SHUNT DATA");
    expect(() => parseRaw(early, "a.raw")).toThrow(/:\d+: The section that ends here stands in the place of another/);
  });

  test("a quoted 0 ends a section, and a GNE device may have its status on its first line", () => {
    const quoted = text(33, { switched: SHUNT, gne: "'G','M',1,2,1,0,0,0,1,2\n5.0" }).replaceAll("\n0\n", "\n '0'\n");
    expect(parseRaw(quoted, "a.raw")).toEqual(raw(33, { switched: SHUNT }));
  });

  test("a swing bus without a running generator is named, and a substation places its buses", () => {
    const network = raw(35, { gen: "", substation: "1,'S',48.1,7.8\n1,'N',2\n0\n0\n2,1,'L','1'\n0" });
    expect(network.notes).toEqual([expect.stringMatching(/swing bus .* is no slack: bus 1\.$/)]);
    expect(network.buses.map(({ position }) => position)).toEqual([undefined, [7.8, 48.1]]);
  });
});

describe("versions", () => {
  const OLD = {
    bus: "1,'A',110,3,1,1,1,1.02,0\n2,'B',110,1,1,1,1,0.97,-5\n3,'C',20,1,1,1,1,1,-7",
    shunt: "2,'1',1,0.5,9",
    gen: "1,'1',0,0,80,-70,1.02,0,250,0,0.2,0,0,1,1,100,200,10,1,1,0,1,0,1,0,1,1,1",
    line: "1,2,'1',0.02,0.2,0.03,100,110,120,0,0.01,0,0.02,1\n1,2,'2',0.02,0.2,0,0,0,0,0,0,0,0,0",
    trafo: "2,3,0,'1'\n0,0.1\n0.98,0,0,40,0,50,1,3,1.1,0.9,1.02,1,21,0,0.01,0.02\n1",
    switched: "3,1,0,1,1.03,0.99,0,100,'',4,2,4",
  };
  const NEW = {
    system: 'GENERAL, THRSHZ=0.0001\nRATING, 1, "RATE1 ", "RATING SET 1"',
    line: `@! a comment\n1,2,'1',0.02,0.2,0.03,'',100,110,120${NINE},0,0.01,0,0.02,1\n1,2,'2',0.02,0.2,0,'',0,0,0${NINE},0,0,0,0,0`,
    trafo: `2,3,0,'1'\n0,0.1\n0.98,0,0,40,0,50${NINE},1,3,1.1,0.9,1.02,1,21,0,0.01,0.02\n1`,
  };
  const WRITTEN = {
    30: {
      ...OLD,
      bus: "1,'A',110,3,0,0,1,1,1.02,0,1\n2,'B',110,1,0.5,9,1,1,0.97,-5,1\n3,'C',20,1,0,0,1,1,1,-7,1",
      switched: "3,1,1.03,0.99,0,100,'',4,2,4",
    },
    31: { ...OLD, switched: "3,1,1.03,0.99,0,100,'',4,2,4" },
    32: OLD,
    34: { ...OLD, ...NEW },
    35: {
      ...OLD,
      ...NEW,
      gen: "1,'1',0,0,80,-70,1.02,0,0,250,0,0.2,0,0,1,1,100,200,10,0,1,1,0,1,0,1,0,1,1,1",
      trafo: NEW.trafo.replace(",1,3,1.1", ",1,3,0,1.1"),
      switched: "3,'1',1,0,1,1.03,0.99,0,0,100,'',4,0,3,7,1,2,4",
    },
  };

  test.each([30, 31, 32, 34, 35])("%d gives the network of version 33", (version) => {
    expect(raw(version, WRITTEN[version])).toEqual(raw(33, OLD));
  });

  test("version 30 is told by its comment or its buses, and 34 may lack the system-wide data", () => {
    for (const head of ["0,100 / PSS/E-30.3", "0,100"])
      expect(vms(raw(30, WRITTEN[30], head))).toEqual(vms(raw(33, OLD)));
    expect(parseRaw(text(34, { ...WRITTEN[34], system: "" }).replace("\n0\n", "\n"), "a.raw")).toEqual(raw(33, OLD));
  });

  test.each([
    [text(33, OLD, "0,100"), /a\.raw:1: The file states no RAW version/],
    [text(33, OLD, "0,100,36"), /a\.raw:1: This is RAW version 36/],
    [text(30, WRITTEN[30], "0,100 / PSS/E-29"), /version 29/],
    [text(34, WRITTEN[34]).replace("end of line\n0\n", "\n"), /a\.raw:21: Field 4 \(X\) is `'1'`/],
    [text(34, { line: "1,2,'1',0,0.2,0,100.0,0,0" }), /Field 7 \(NAME\) is a number/],
    [text(33, { induction: "2,'1',1" }), /a\.raw:27: .* induction machine at bus 2/],
  ])("what cannot be read is refused with its line (%#)", (damaged, message) => {
    expect(() => parseRaw(damaged, "a.raw")).toThrow(message);
  });
});

test("a load's distributed generation runs by its flag, and SCALE 0 marks a fixed load", () => {
  const load = (flag) => raw(35, { load: `2,'1',1,1,1,90,30,0,0,0,0,1,0,0,20,5,${flag},'Pump'` });
  expect(vms(load(1))).toEqual(close(vms(raw(35, {}))));
  expect(flow(load(0)).generators[0]).toMatchObject({ id: "2#1 DG", pMw: 0 });
  expect(load(1).loads[0]).toMatchObject({ name: "Pump", scalable: false });
});

test("a STATCOM holds its voltage within SHMX, and supplies no island", async () => {
  const statcom = (mvar) => raw(33, { facts: `'S',2,0,1,0,0,1,${mvar}` });
  expect(vms(statcom(100), { qLimits: true })[1]).toBeCloseTo(1, 9);
  expect(flow(statcom(10), { qLimits: true }).generators[1]).toMatchObject({ qMvar: 10, atLimit: true });
  expect((await studyState(statcom(100), { n1: true }, {})).outages[0].unsupplied).toEqual([2]);
});

describe("impedance correction", () => {
  const trafo = (ratio, rest, x = 0.1) => ({ line: "", trafo: `1,2,0,'1'\n0,${x}\n${ratio},0,${rest}\n1` });
  const tables = "1,0.8,1.5,1,1,1.2,0.9\n2,-20,2,0,1,20,1.6";
  const xPu = (network) => network.branches[0].xOhm / 121;

  test("goes by ratio, or by angle for a phase shifter, and is constant beyond the table", () => {
    const x = (ratio, angle, code, table) =>
      xPu(raw(33, { ...trafo(ratio, `${angle},0,0,0,${code},0,1,1,1,1,33,${table}`), tables }));
    expect([x(0.9, 5, 0, 1), x(1.3, 5, 0, 1), x(0.9, 5, -3, 2)]).toEqual(close([0.125, 0.09, 0.115], 12));
  });

  test("follows a tap that regulates", () => {
    const regulated = flow(raw(33, { ...trafo(1, "0,0,0,0,1,2,1.2,0.8,1.01,0.99,41,1"), tables }), { regulate: true });
    const ratio = 0.79 + 0.01 * regulated.branches[0].tapPosition;
    expect(ratio).toBeLessThan(0.99);
    expect(regulated.buses[1].vm).toBeCloseTo(vms(raw(33, trafo(ratio, "0", 0.1 * (1 + 2.5 * (1 - ratio)))))[1], 7);
  });

  test("has complex factors on several lines from version 34", () => {
    const points = Array.from({ length: 6 }, (_, k) => `${0.8 + k / 100},1,0`).join();
    const winding = `0,0,0,0${NINE},0,0,1,1,1,1,33,7`;
    const { branches } = raw(34, { ...trafo(1, winding), tables: `6,${points}\n7,${points}\n1,1.2,-0.1,0,0,0` });
    expect([branches[0].rOhm / 121, branches[0].xOhm / 121]).toEqual(close([0.01, 0.12], 12));
  });

  test.each([
    [0, [0.1, 0.1, 0.2]],
    [1, [0.125, 0.175, 0.125]],
  ])("with ZCOD %d acts on a winding or on a pair", (zcod, legs) => {
    const three = `1,2,3,'1',1,1,1,0,0,2,'',1,1,1,0,1,0,1,0,1,'',${zcod}\n0,0.15,100,0,0.3,100,0,0.25,100\n1,0,0,0,0,0${NINE},0,0,1,1,1,1,33,1\n1\n1`;
    const { branches } = raw(34, {
      bus: `${BASE.bus}\n3,'C',110`,
      line: "",
      trafo: three,
      tables: "1,0.9,2,0,1.1,2,0,0,0,0",
    });
    expect(branches.map(({ xOhm }) => xOhm / 121)).toEqual(close(legs, 12));
  });
});

const substation = ({ coupler = 1, feeder = 1 }) => ({
  load: `${BASE.load}\n2,'2',1,1,1,10,0`,
  line: `${BASE.line}\n1,2,'2',0.02,0.2`,
  substation: `7,'S',0,0,0.1
    1,'bar A',2,1\n2,'bar B',2,1\n3,'bay',2,1\n0
    1,2,'1','coupler',2,${coupler}\n2,3,'1','feeder',2,${feeder}\n0
    2,1,'B',1,'1'\n2,1,'L','1'\n2,2,'B',1,'2'\n2,3,'L','2'\n0`,
});

test("a node-breaker substation is one bus, until a switching device opens", () => {
  expect(raw(35, substation({}))).toEqual(raw(35, { ...substation({}), substation: "" }));
  const split = raw(35, substation({ coupler: 0 }));
  const alone = (load) => vms(raw(35, { load }))[1];
  expect(vms(split).slice(1)).toEqual(close([alone(BASE.load), alone("2,'1',1,1,1,10,0")]));
  expect(split.switches).toMatchObject([{ from: 2, to: "2:2", closed: false }]);
  const disconnected = raw(35, substation({ feeder: 0 }));
  expect(vms(disconnected)[1]).toBeCloseTo(vms(raw(35, { line: substation({}).line }))[1], 7);
  expect(disconnected.notes).toEqual(["Open switching devices take the equipment at 2:3 out of service."]);
});

describe("DC lines", () => {
  const converter = (bus, tap = 1, x = 0) => `${bus},2,30,15,0,${x},110,0.5,${tap},1.2,0.8`;
  const lcc = (head, rectifier = converter(1), inverter = converter(2)) => ({
    dc: `'HVDC',${head}\n${rectifier}\n${inverter}`,
  });
  const HELD = { bus: "1,'A',110,3\n2,'B',110,2", gen: "1,'1'\n2,'1'" };
  const ends = (network, options) => flow(network, options).generators.filter(({ id }) => id.startsWith("HVDC"));
  const noLoadKv = (2 * 3 * Math.SQRT2 * 55) / Math.PI;
  const cos15 = Math.cos(Math.PI / 12);

  test.each([
    ["1,10,51.6,125,0,0", 0.4, 125],
    ["1,10,-50,125,0,0", 0.4, 125],
    ["2,10,400,129,0,10", 0.4, 125],
    // Below VCMOD, the current is the order over VSCHD.
    ["1,10,50,125,126,0", 0.4, 125],
  ])("an LCC with %s follows its order, and without overlap cos φ is Vd / Vd0", (head, ka, kv) => {
    const [rectifier, inverter] = ends(raw(33, { ...HELD, ...lcc(head) }));
    expect([rectifier.pMw, inverter.pMw]).toEqual(close([-(kv + 10 * ka) * ka, kv * ka]));
    expect(Math.cos(Math.atan2(-inverter.qMvar, inverter.pMw))).toBeCloseTo(kv / noLoadKv, 9);
  });

  test("at minimum γ the DC voltage falls, at minimum α the current too, and taps restore both", () => {
    const line = (...taps) =>
      raw(33, { ...HELD, ...lcc("2,0,400,135,0,0,0.1", converter(1, taps[0]), converter(2, taps[1])) });
    expect(ends(line(1, 1.1))[1].pMw).toBeCloseTo((0.4 * noLoadKv * cos15) / 1.1, 6);
    expect(ends(line(1.1, 1))[1].pMw).toBeCloseTo((0.36 * noLoadKv * cos15) / 1.1, 6);
    expect(ends(line(1.1, 1.1), { regulate: true })[1].pMw).toBeCloseTo(54, 4);
  });

  test("an LCC's Mvar follow the solved voltage, not the saved one", () => {
    const { buses, generators } = flow(raw(33, lcc("2,0,300,100")));
    expect(generators[2].qMvar).toBeCloseTo(-0.3 * Math.sqrt((noLoadKv * buses[1].vm) ** 2 - 100 ** 2), 3);
  });

  const VSC = { vsc: "'HVDC',1,5\n1,1,2,100,1,100,1,0\n2,2,1,40,1,0,0,500,41" };

  test("a VSC line pays its losses, and its rating limits its Mvar", () => {
    const ka = (100 - Math.sqrt(100 ** 2 - 4 * 5 * 40.5)) / 10;
    const [sending, receiving] = ends(raw(33, VSC), { qLimits: true });
    expect([sending.pMw, receiving.pMw, receiving.qMvar]).toEqual(close([-100 * ka - 0.1 - ka, 40, 9]));
  });

  test.each([lcc("1,10,30,100"), VSC])(
    "N-1 takes the line out, and blocks it when one end loses supply (%#)",
    async (line) => {
      const { outages, notAssessed } = await studyState(raw(33, line), { n1: true }, {});
      expect(outages.find(({ id }) => id === "HVDC").minVm).toBeCloseTo(vms(raw(33, {}))[1], 7);
      expect(outages.find(({ id }) => id === "1-2#1").unsuppliedMw).toBe(70);
      expect(notAssessed).not.toContain("outages of DC lines");
      expect(flow(raw(33, { ...line, line: "" })).generators.map(({ pMw }) => pMw)).toEqual(close([0, 0, 0]));
    },
  );

  test("a blocked converter lends no Mvar to the generator beside it", async () => {
    const network = raw(33, { ...HELD, gen: "1,'1'\n2,'1',0,0,5,-5", ...VSC });
    const outage = async (qLimits) =>
      (await studyState(network, { n1: true, qLimits }, {})).outages.find(({ id }) => id === "HVDC");
    expect((await outage(false)).violations).toMatchObject([{ id: "2#1", limit: 5 }]);
    expect((await outage(true)).minVm).toBeCloseTo(vms(raw(33, { load: "2,'1',1,1,1,70,20" }))[1], 7);
  });

  test("the MATPOWER export keeps a DC line's power", () => {
    const network = raw(33, VSC);
    expect(flow(parseMatpower(matpowerText(network), "a.m")).buses[1].vaDeg).toBeCloseTo(
      flow(network).buses[1].vaDeg,
      7,
    );
  });

  test("a converter that cannot be computed is refused with its line", () => {
    expect(() => raw(33, lcc("1,0,30,100", "1,0,0,0,0,0,0"))).toThrow(/a\.raw:17: This converter of DC line HVDC/);
    expect(() => raw(33, lcc("1,0,30,100", `${converter(1)},0.01,0,0,0,'1',9`))).toThrow(
      /:17: .* capacitor-commutated/,
    );
  });

  test("a damaged file of version 35 gives an input error or a result without NaN", async () => {
    const clean = text(35, {
      ...substation({ coupler: 0 }),
      ...lcc("1,10,30,100,0,0,0.1", converter(1, 1, 5), converter(2, 1, 5)),
      vsc: VSC.vsc.replace("HVDC", "VSC"),
      breaker: "1,2,'@1',0.3,90",
      trafo: `1,2,0,'3'\n0,0.3\n1,0,0,40,0,0${NINE},1,2,0,1.1,0.9,1.02,1,21,1\n1`,
      tables: "1,0.9,1.2,0,1.1,0.9,0,0,0,0",
      facts: "'S',2,0,1,0,0,1,10",
    });
    for (const damage of [mutate, mutateNumber]) {
      const solve = (damaged) => flow(parseRaw(damaged, "a"), { regulate: true, qLimits: true });
      const { read, refused } = await fuzz(clean, solve, { runs: 200, damage });
      expect(Math.min(read, refused)).toBeGreaterThan(0);
    }
  });
});
