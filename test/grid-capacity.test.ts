import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { gridCapacityJob } from "../src/commands/grid/capacity-job.js";
import { inlineContext } from "../src/core/context.js";
import { readRequests } from "../src/formats/capacity/requests.js";
import { networkFrom } from "../src/formats/network/build-network.js";
import { readNetwork } from "../src/formats/network/read-network.js";
import { hostingCapacity } from "../src/grid/capacity/capacity.js";
import { PowerFlow, solvePowerFlow } from "../src/network/power-flow.js";
import { violationFinder } from "../src/network/violations.js";
import { bisect } from "../src/numerics/bisect.js";
import { seededRandom } from "../src/numerics/random.js";
import { sum } from "../src/numerics/vectors.js";
import { reference, referenceData } from "./support/cli.js";
import { exampleText, serve } from "./support/server.js";

const capacity = (network, options = {}, series = []) =>
  hostingCapacity([{ network, series }], options, inlineContext());
const folder = mkdtempSync(join(tmpdir(), "capacity-"));
function written(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** Whether a fresh power flow holds every limit with `pMw` more load at `bus`. */
function holds(network, bus, pMw, options) {
  const loads = [...network.loads, { id: "new", bus, pMw, qMvar: 0 }];
  const { converged, buses, branches } = solvePowerFlow({ ...network, loads }, options);
  return (
    converged &&
    violationFinder(network)(
      buses.map(({ vm }) => vm),
      branches.map(({ loading }) => loading ?? 0),
    ).length === 0
  );
}

/** Lines so short that a capacity is a rating less the load. */
const short = (id, from, to, ratingMva, more = {}) => ({ id, from, to, rOhm: 1e-3, xOhm: 1e-3, ratingMva, ...more });
const stiff = (lines, loads) => ({
  buses: ["s", "a", "b"].map((id, n) => ({ id, kv: 20, position: [7 + n / 100, 48] })),
  generators: [{ bus: "s", slack: true, vm: 1 }],
  ...{ lines, loads: Object.entries(loads).map(([bus, pMw]) => ({ bus, pMw })) },
});

describe("hosting capacity of one state", () => {
  test("on random networks it holds, and 0.2% more does not", async () => {
    const bus = fc.record({
      parent: fc.nat(),
      loop: fc.nat(20),
      r: fc.nat(20),
      x: fc.nat(20),
      load: fc.nat(9),
      role: fc.nat(7),
    });
    const property = fc.asyncProperty(fc.array(bus, { minLength: 1, maxLength: 8 }), async (buses) => {
      const network = networkFrom({
        buses: [0, ...buses].map((_, id) => ({ id, kv: 20, minVm: 0.95, maxVm: 1.05 })),
        lines: buses.flatMap(({ parent, loop, r, x }, n) =>
          [parent % (n + 1), ...(loop < n ? [loop] : [])].map((to) => ({
            from: n + 1,
            to,
            rOhm: r / 10,
            xOhm: 0.1 + x / 10,
            ratingMva: 10 + r,
          })),
        ),
        loads: buses.map(({ load }, n) => ({ bus: n + 1, pMw: load / 20, powerFactor: 0.95 })),
        generators: [
          { bus: 0, slack: true, vm: 1 },
          ...buses.flatMap(({ role }, n) => (role ? [] : [{ bus: n + 1, vm: 1 }])),
        ],
      });
      for (const { id, loadMw, generationMw } of (await capacity(network)).buses.slice(1)) {
        for (const pMw of [loadMw, -generationMw]) {
          expect([0.3, 0.6, 1, 1.002].map((share) => holds(network, id, share * pMw))).toEqual([
            true,
            true,
            true,
            false,
          ]);
        }
      }
    });
    await fc.assert(property, { seed: 3, numRuns: 25 });
  });

  test("with regulating taps, every smaller connection holds too", async () => {
    const random = fc
      .sample(fc.integer({ min: 0, max: 999 }), { seed: 5, numRuns: 60, unbiased: true })
      .map((it) => it / 1000);
    const drawn = [0, 1, 2, 3, 4, 5].map((n) => random.slice(10 * n, 10 * n + 10));
    for (const [band, ...u] of drawn) {
      const network = networkFrom({
        buses: [{ id: "hv", kv: 110 }, ...[0, 1, 2, 3].map((id) => ({ id, kv: 20, minVm: 0.95, maxVm: 1.05 }))],
        transformers: [
          {
            ...{ from: "hv", to: 0, mva: 25, ukPercent: 14, taps: { stepPercent: 1.5, min: -9, max: 9 } },
            holds: { minVm: 0.99 + band / 100, maxVm: 1.02 },
          },
        ],
        lines: [0, 1, 2].map((n) => ({
          from: n >> 1,
          to: n + 1,
          rOhm: 0.3 + 2 * u[n],
          xOhm: 0.3 + 2 * u[n + 3],
          ratingMva: 20,
        })),
        loads: [0, 1, 2].map((n) => ({ bus: n + 1, pMw: 2 * u[n + 6], powerFactor: 0.95 })),
        generators: [{ bus: "hv", slack: true, vm: 1 }],
      });
      // A connection finds the taps where the base case has them.
      const base = new PowerFlow(network, { regulate: true });
      base.solve();
      const settled = { ...network, branches: [...base.branches] };
      for (const { id, loadMw, generationMw } of (await capacity(network, { regulate: true })).buses.slice(1)) {
        for (const pMw of [loadMw, -generationMw]) {
          const shares = Array.from({ length: 26 }, (_, n) => Math.min(1.002, 0.52 + n / 50));
          expect(shares.filter((share) => !holds(settled, id, share * pMw, { regulate: true }))).toEqual([1.002]);
        }
      }
    }
  });

  test("the loss of the slack's plant limits the buses that run on under another", async () => {
    const lines = [
      short("unit", "s", "a", 50, { rOhm: 0 }),
      ...["1", "2", "3"].map((id) => short(id, "a", "b", 5, { rOhm: 0 })),
    ];
    const network = networkFrom({
      ...stiff(lines, { a: 12 }),
      generators: [
        { bus: "s", slack: true, vm: 1, maxMw: 50 },
        { bus: "b", vm: 1, pMw: 0, maxMw: 50 },
      ],
    });
    const { loadMw, loadLimit } = (await capacity(network, { n1: true })).buses[1];
    expect(loadLimit.outage).toBe("unit");
    expect(loadMw).toBeLessThan(3);
  });

  test.skipIf(!referenceData)("a step below the solver's tolerance still names its limit", async () => {
    const { buses } = await capacity(await readNetwork(reference("networks", "case39.m")), { n1: true });
    expect(buses.filter((it) => it.loadMw !== null && it.loadLimit.kind === "none")).toEqual([]);
  });

  test("an outage or a step without a solution leaves no capacity", async () => {
    const weak = (id) => ({ id, from: "s", to: "a", rOhm: 0, xOhm: 40 });
    const data = stiff([weak("1"), weak("2"), short("3", "a", "b", 30)], { a: 5.2 });
    const network = networkFrom({ ...data, buses: data.buses.map((it) => ({ ...it, minVm: 0.8 })) });
    const collapsed = { loadMw: 0, loadLimit: { kind: "convergence", alreadyViolated: true } };
    expect((await capacity(network)).buses[1].loadMw).toBeGreaterThan(4);
    expect((await capacity(network, { n1: true })).buses[1]).toMatchObject(collapsed);
    expect((await capacity(network, { n1: true, worsening: 0.01 })).buses[1].loadMw).toBeGreaterThan(4);
    const series = [{ bus: "a", quantity: "loadMw", values: [1, 11, 2] }];
    expect((await capacity(network, {}, series)).buses[1]).toMatchObject(collapsed);
  });

  test("under N-1 it holds after each outage, and after restoration", async () => {
    const parallel = networkFrom(
      stiff([short("1", "s", "a", 10), short("2", "s", "a", 10), short("3", "a", "b", 30)], { a: 4 }),
    );
    const [, , b] = (await capacity(parallel, { n1: true })).buses;
    expect(b.loadMw).toBeCloseTo(6, 1);
    expect(b.loadLimit).toEqual({ kind: "loading", id: "2", outage: "1" });

    const ring = networkFrom(
      stiff([short("sa", "s", "a", 10), short("sb", "s", "b", 10), short("tie", "a", "b", 10, { openAt: "to" })], {
        a: 4,
        b: 3,
      }),
    );
    expect((await capacity(ring, { n1: true })).buses[1].loadMw).toBeCloseTo(6, 1);
    const restored = (await capacity(ring, { n1: true, restore: true })).buses[1];
    expect(restored.loadMw).toBeCloseTo(3, 1);
    expect(restored.loadLimit).toMatchObject({ tie: "tie" });
  });

  // Without ratings, trials reach the nose of the PV curve, and a start from there can end on another solution.
  test.each([
    [37, 1, 5],
    [56, 1, 3],
    [44, 2, 4],
  ])("a trial near voltage collapse does not mislead later ones (ring %i, %i steps)", async (seed, steps, bus) => {
    const random = seededRandom(seed);
    const ids = Array.from({ length: 12 }, (_, id) => id);
    const line = (from, to) => ({ from, to, rOhm: 1 + 3 * random.uniform(), xOhm: 2 + 12 * random.uniform() });
    const network = networkFrom({
      buses: ids.map((id) => ({ id, kv: 110, minVm: 0.95, maxVm: 1.05 })),
      lines: [...ids.map((id) => line(id, (id + 1) % 12)), line(0, 6), line(3, 9)],
      loads: ids.map((bus) => ({ bus, pMw: 5, qMvar: 1 })),
      generators: ids.filter((bus) => bus % 6 !== 5).map((bus) => ({ bus, vm: 1, pMw: 5, slack: bus === 0 })),
    });
    const { buses } = await hostingCapacity([{ network, series: [], steps }], { n1: true }, inlineContext());
    const outages = network.branches.map((out) => network.branches.filter((it) => it !== out));
    const holdsN1 = (mw) => outages.every((branches) => holds({ ...network, branches }, bus, mw));
    expect([1, 1.002].map((factor) => holdsN1(factor * buses[bus].loadMw))).toEqual([true, false]);
  });

  test.each([0, 1])("screened outages give the capacities of solving every one (lattice %i)", async (variant) => {
    const ids = Array.from({ length: 30 }, (_, id) => id);
    const line = (from, to) => ({
      ...{ from, to, rOhm: 1 + (from % 3), xOhm: (6 + ((to + variant) % 5)) * (1 + variant) },
      ratingMva: 90 + 10 * ((from * to) % 7),
    });
    const network = networkFrom({
      buses: [...ids, 30, 31].map((id) => ({ id, kv: 110, minVm: 0.94, maxVm: 1.06 })),
      lines: [
        ...ids.flatMap((id) => [id % 6 ? line(id - 1, id) : [], id < 6 ? [] : line(id - 6, id)].flat()),
        ...[line(5, 30), line(20, 31)],
      ],
      loads: [...ids, 30].map((bus) => ({ bus, pMw: 6, qMvar: 2 })),
      generators: [8, 11, 25, 31].map((bus) => ({ bus, vm: 1.02, pMw: 40, slack: bus === 8 })),
    });
    const [exact, screened] = await Promise.all(
      [undefined, true].map((screenOutages) => capacity(network, { n1: true, screenOutages })),
    );
    expect([exact, screened].map(({ notAssessed }) => /screenOutages/.test(notAssessed.join()))).toEqual([false, true]);
    const sizes = ({ buses }) => buses.flatMap((it) => (it.loadMw === null ? [] : [it.loadMw, it.generationMw]));
    expect(Math.min(...sizes(exact))).toBeGreaterThan(1);
    expect(sizes(screened).map((mw, n) => mw / sizes(exact)[n])).toEqual(sizes(exact).map(() => expect.closeTo(1, 3)));
  });

  test("an existing violation may be relieved but not worsened, and a bus without supply takes nothing", async () => {
    const network = networkFrom(
      stiff([short("sa", "s", "a", 10), short("ab", "a", "b", 10, { inService: false })], { a: 11 }),
    );
    const [, a, b] = (await capacity(network)).buses;
    expect(a).toMatchObject({ loadMw: 0, loadLimit: { id: "sa", alreadyViolated: true } });
    expect(b).toMatchObject({ loadMw: 0, generationMw: 0, loadLimit: { kind: "unsupplied" } });
    expect(a.generationMw).toBeCloseTo(21, 1);
    expect((await capacity(network, { worsening: 0.1 })).buses[1].loadMw).toBeCloseTo(1, 1);
  });

  test.skipIf(!referenceData).each([
    ["capacity/cigre_mv_der.json", "cigre_mv_der"],
    ["mv_oberrhein.json", "mv_oberrhein"],
  ])("%s agrees with bisection on pandapower", async (file, name) => {
    const { buses } = await capacity(await readNetwork(reference("networks", file)));
    const expected = JSON.parse(readFileSync(reference("networks", "capacity", `${name}.capacity.json`), "utf8")).buses;
    expect(buses.map(({ id }) => id)).toEqual(expected.map(({ id }) => id));
    for (const [i, bus] of expected.entries()) {
      for (const kind of ["load", "generation"]) {
        const [mw, { within05Percent = [], ...limit }] = [bus[`${kind}Mw`], bus[`${kind}Limit`]];
        expect([limit, ...within05Percent]).toContainEqual(buses[i][`${kind}Limit`]);
        if (mw === null) expect(buses[i][`${kind}Mw`]).toBeNull();
        else expect(Math.abs(buses[i][`${kind}Mw`] / mw - 1)).toBeLessThan(0.002);
      }
    }
  });
});

describe("hosting capacity over time", () => {
  test.each([false, true])("firm and flexible agree with bisection in every step (regulate: %s)", async (regulate) => {
    const steps = 120;
    const load = Array.from({ length: steps }, (_, t) => 3 + 1.5 * Math.sin(t / 3.8) + Math.sin(t / 17));
    const sun = Float64Array.from(load, (_, t) => Math.max(0, Math.sin(t / 3.8 + 1)));
    const at = (pMw) =>
      networkFrom({
        buses: [{ id: "hv", kv: 110 }, ...["mv", "end"].map((id) => ({ id, kv: 20, minVm: 0.95, maxVm: 1.05 }))],
        transformers: [
          {
            from: "hv",
            to: "mv",
            mva: 12,
            ukPercent: 10,
            taps: { stepPercent: 1, min: -9, max: 9 },
            holds: { minVm: 0.99, maxVm: 1.015 },
          },
        ],
        lines: [{ from: "mv", to: "end", rOhm: 2.5, xOhm: 1.5, ratingMva: 12 }],
        loads: [{ bus: "end", pMw }],
        generators: [{ bus: "hv", slack: true, vm: 1 }],
      });
    const series = [{ bus: "end", quantity: "loadMw", values: load }];
    const [found] = (await capacity(at(0), { regulate, buses: ["end"], generationProfile: sun }, series)).buses;
    for (const [kind, sign, profile] of [
      ["load", 1, load.map(() => 1)],
      ["generation", -1, sun],
    ]) {
      const exact = load
        .map(at)
        .map((network) => bisect(0, 20, 14, (mw) => holds(network, "end", sign * mw, { regulate })));
      expect(found[`${kind}Mw`] / Math.min(...exact)).toBeCloseTo(1, 2.5);
      for (const { share, [`${kind}Mw`]: mw } of found.flexible) {
        const curtailed = (size) =>
          sum(exact.map((most, t) => Math.max(0, size * profile[t] - most))) / (size * sum(profile));
        expect(mw / bisect(1e-3, 50, 30, (size) => curtailed(size) <= share)).toBeCloseTo(1, 2);
      }
    }
  });
});

test("the server answers for a study's network file", async () => {
  const api = await serve();
  const study = await api.study("grid", { "town.yaml": exampleText("networks", "town.yaml") });
  for (const command of ["grid capacity", "grid short-circuit"]) {
    const { id } = await api.run(study, command, { file: "town.yaml" });
    expect((await api.ok("GET", `runs/${id}/files/result.json`)).buses).toHaveLength(8);
  }
});

describe("connection requests", () => {
  const data = stiff([short("sa", "s", "a", 10), short("ab", "a", "b", 5)], { a: 4 });

  test("are assessed in order, and none counts on another to relieve it", async () => {
    const requests = written(
      "queue.csv",
      "name,bus,kind,mw\nmill,b,load,4\npark,b,generation,6\nfarm,b,pv,4\ndepot,a,load,3\nshop,a,load,1.5\n",
    );
    const outcome = await gridCapacityJob(
      { study: written("net.json", JSON.stringify(data)), requests },
      inlineContext(),
    );
    expect(outcome.result.requests.map(({ verdict, capacityMw }) => `${verdict} ${capacityMw.toFixed(1)}`)).toEqual([
      "fits 5.0",
      "refused 5.0",
      "fits 5.0",
      "refused 2.0",
      "fits 2.0",
    ]);
    expect((await outcome.report()).answer).toContain("Of 5 requests, 3 fit");
    const files = {};
    for await (const { name, content } of outcome.files()) files[name] = content;
    expect(Object.keys(files)).toEqual(["capacity.csv", "requests.csv", "capacity.geojson"]);
    const { geometry, properties } = JSON.parse(files["capacity.geojson"]).features[2];
    expect([geometry.coordinates, properties.load_limit_id]).toEqual([[7.02, 48], "ab"]);
  });

  test("one that does not fit gets the cheapest measure, and one that no measure admits is refused", async () => {
    const hours = Array.from(
      { length: 48 },
      (_, t) => `2030-01-0${1 + Math.floor(t / 24)} ${String(t % 24).padStart(2, "0")}:00,${t % 24 === 18 ? 1 : 0.5}`,
    );
    const study = {
      ...{ kind: "grid", pricePerMwh: 0, profiles: { file: written("shape.csv", `time,town\n${hours.join("\n")}\n`) } },
      network: {
        buses: [
          { id: "hv", kv: 110 },
          { id: "mv", kv: 20 },
        ],
        transformers: [{ id: "T", from: "hv", to: "mv", mva: 20, ukPercent: 10 }],
        generators: [{ bus: "hv", slack: true, vm: 1.02 }],
      },
      loads: [{ bus: "mv", profile: "town", mw: 12, powerFactor: 1 }],
      transformers: [31.5, 40].map((mva) => ({ kv: 110, mva, ukPercent: 10, replaceCost: 1e4 * mva })),
    };
    const requests = written(
      "queue.csv",
      "bus,kind,mw\nmv,load,5\nmv,load,8\nmv,load,50\nmv,load,2\nmv,generation,30\n",
    );
    const { result } = await gridCapacityJob({ study, requests }, inlineContext());
    const found = result.requests.map(({ verdict, measures = [] }) => [verdict, ...measures].join(" "));
    expect(found).toEqual([
      "fits",
      expect.stringMatching(/^needs-measures .*31\.5/),
      "refused",
      "needs-measures",
      "needs-measures",
    ]);
    expect(result.requests[1].extraAnnualCost).toBeGreaterThan(0);
    expect(result.requests[3].extraAnnualCost).toBeCloseTo(0, 6);
  });

  test("one at a slack is not assessed, and a bus with a UUID is asked for and shown by its name", async () => {
    const uuid = (id) => `_${id === "s" ? 5 : id}1234567-89ab-cdef-0123-456789abcdef`;
    const named = {
      ...JSON.parse(JSON.stringify(data).replace(/"([sab])"/g, (_, id) => `"${uuid(id)}"`)),
      buses: ["s", "a", "b"].map((id) => ({ id: uuid(id), name: `Station ${id}`, kv: 20, minVm: 0.99998 })),
    };
    const study = written("named.json", JSON.stringify(named));
    const requests = written("queue.csv", "bus,kind,mw\nStation s,load,5000\nStation b,load,0.1\n");
    const outcome = await gridCapacityJob({ study, requests, buses: ["Station s", "Station b"] }, inlineContext());
    expect(outcome.result.requests.map(({ verdict }) => verdict)).toEqual(["not-assessed", "fits"]);
    const { answer, summary } = await outcome.report();
    expect(answer).toContain("1 fits, 0 need measures and 0 are refused. 1 is at a slack, and cannot be assessed.");
    const [, , , limit] = summary.find(({ caption }) => caption?.startsWith("Connection requests")).rows[1].cells;
    expect(limit).toBe("undervoltage at bus Station b");
    const alone = await gridCapacityJob({ study, buses: ["Station s"] }, inlineContext());
    expect((await alone.report()).answer).toMatch(/^No capacity was found/);
  });

  test("are read as spreadsheets save them, and a fault gets its line", async () => {
    const read = (text) => readRequests(written("requests.csv", text), networkFrom(data));
    expect(await read("Queue 2031;;;\r\n\r\nBus;Type;Power (kW);cos phi\r\nBus b;Wind;1250,5;0,95\r\n;;;\r\n")).toEqual(
      [{ name: "request 1", bus: "b", kind: "generation", mw: 1.2505, powerFactor: 0.95 }],
    );
    await expect(read("bus,kind,mw\na,load,1\nc,load,1\n")).rejects.toThrow(/:3: The network has no bus "c"/);
    await expect(read("bus,kind,mw\na,load,\n")).rejects.toThrow("no usable size");
    await expect(read("bus,kind,mw,mvar\na,load,1,1\n")).rejects.toThrow("cannot be used");
  });

  test("may have a row of units and a total, which are no requests", async () => {
    const read = (text) => readRequests(written("requests.csv", text), networkFrom(data));
    const queue = (unit) => `name,bus,kind,kw,pf\n,,,${unit},-\nTotal,a,load,500,\nmill,b,load,250,\nTotal,,,750,\n`;
    expect((await read(queue("[kW]"))).map(({ name, mw }) => [name, mw])).toEqual([
      ["Total", 0.5],
      ["mill", 0.25],
    ]);
    await expect(read(queue("MW"))).rejects.toThrow('has the unit "MW" below it');
    for (const row of ["Total,,load,1", "Total Energies depot,,,3", "Max Mustermann,,,3", "Max,,,3"])
      await expect(read(`name,bus,kind,mw\nmill,a,load,1\n${row}\n`)).rejects.toThrow("names no bus");
    expect(await read("name,bus,kind,mw\nmill,a,load,1\nTotal requested (MW):,,,1\n")).toHaveLength(1);
    await expect(read("name;bus;kind;mw\n")).rejects.toThrow("has no requests");
  });
});
