import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { localStamp } from "../src/core/timeline.js";
import { openParkControl, planPark, trainParkPolicy } from "../src/index.js";
import { root, scratch } from "./support/cli.js";
import { busySite, THREE_RATES } from "./support/park.js";
import { parkFiles, serve } from "./support/server.js";

const { series, generators, storage } = busySite(9);
const stamp = (hour, from = "2022-01-27") => localStamp(Date.parse(from) / 60_000 + 60 * hour);
const price = (t) => 0.6 + 0.4 * Math.sin(t / 4);
const rows = [...series.load.keys()].map((t) => `${stamp(t)},${series.load[t]},${series.pv[t]},${price(t)}`);
const file = join(scratch({ "site.csv": `time,load_kw,pv_kw,price\n${rows.join("\n")}\n` }), "site.csv");
const study = {
  kind: "park",
  series: { load: { file, column: "load_kw" }, pv: { file, column: "pv_kw" } },
  tariff: { energy: THREE_RATES, demandPerKwMonth: 30 },
  generators,
  storage,
  candidates: [{ kva: 250 }],
  limits: { firm: false, spareGrowth: 0 },
};
const batteryOnly = { ...study, generators: [] };
const measured = (t, from) => ({ time: stamp(t, from), loadKw: series.load[t % 216], renewableKw: series.pv[t % 216] });
const newState = () => join(scratch(), "state.jsonl");

test("a live run gives the plan's schedule, through restarts and a line cut off by a crash", async () => {
  const out = scratch();
  await planPark(study, { controllers: ["rule", "mpc"], workers: 1, out });
  for (const controller of ["rule", "mpc"]) {
    const planned = readFileSync(join(out, `schedule-250-${controller}.csv`), "utf8")
      .trim()
      .split("\n")
      .slice(1);
    const state = newState();
    for (const [from, to] of [
      [0, 70],
      [70, 216],
    ]) {
      const live = await openParkControl(study, { controller, state });
      for (let t = from; t < to; t++) {
        const { time, gridKw, resourceKw } = live.step(measured(t));
        const [plannedTime, grid, , engine, battery] = planned[t].split(",");
        expect(time).toBe(plannedTime);
        expect([gridKw, resourceKw.engine, resourceKw.battery]).toEqual(
          [grid, engine, battery].map((kw) => expect.closeTo(Number(kw), 3)),
        );
      }
      live.close();
      appendFileSync(state, '{"measurement":{"ti');
    }
  }
});

test.each(["rule", "mpc", "dtrl"])(
  "%s gives the same orders after a restart, on other dates and with gaps",
  async (controller) => {
    const out = scratch();
    const model = controller === "dtrl" ? join(out, "policy.safetensors") : undefined;
    if (model) await trainParkPolicy(batteryOnly, { kva: 250, episodes: 3, workers: 1, out });
    const state = newState();
    const steady = await openParkControl(batteryOnly, { controller, model });
    for (const hours of [
      [0, 1, 2, 5, 30],
      [31, 32, 40, 41],
      [41, 42, 43, 60, 61],
    ]) {
      const restarted = await openParkControl(batteryOnly, { controller, model, state });
      for (const t of hours) {
        const measurement = { ...measured(t, "2026-05-30"), ...(t === 32 && { storedKwh: { battery: 20 } }) };
        expect(restarted.step(measurement)).toEqual(steady.step(measurement));
      }
      restarted.close();
    }
  },
);

test("a refused, repeated or late measurement changes nothing", async () => {
  const [live, clean] = await Promise.all([0, 1].map(() => openParkControl(batteryOnly, { controller: "mpc" })));
  const first = live.step(measured(8));
  clean.step(measured(8));
  expect(() => live.step({ ...measured(9), loadKW: 3 })).toThrow(/`loadKW` is not a known key/);
  expect(() => live.step({ ...measured(12), storedKwh: { other: 3 } })).toThrow(/Use battery/);
  expect(() => live.step({ ...measured(9), time: "2062-01-27T09:00" })).toThrow(/Check the clock/);
  expect(() => live.step({ ...measured(9), time: "2022-01-27T09:00Z" })).toThrow(/in UTC/);
  expect(() => live.step({ ...measured(9), prices: { from: stamp(9), energy: [1] } })).toThrow(
    /tariff sets that price/,
  );
  expect(live.step({ ...measured(8), loadKw: 1 })).toEqual({
    ...first,
    warnings: [expect.stringMatching(/already passed/)],
  });
  expect(live.step({ ...measured(9), time: "2022-01-27 09:07:30" })).toEqual(clean.step(measured(9)));
  expect(live.step(measured(12)).warnings).toEqual([expect.stringMatching(/^2 steps had no measurement/)]);
});

test("the month's peak outlives a restart and the study's calendar", async () => {
  const state = newState();
  const chargedKw = async (hours) => {
    const live = await openParkControl(batteryOnly, { controller: "rule", state });
    const orders = hours.map((t) =>
      live.step({ time: stamp(t), loadKw: t === 200 ? 150 : 50, storedKwh: { battery: 8 } }),
    );
    live.close();
    return 0 - orders.at(-1).resourceKw.battery;
  };
  expect(await chargedKw([0, 1])).toBe(0);
  await chargedKw([200, 215, 216]);
  expect(await chargedKw([217])).toBe(25);
});

test.each(["rule", "mpc"])("%s follows prices as they come", async (controller) => {
  const spot = { ...batteryOnly, tariff: { energy: { file, column: "price", unit: "per-kWh" } } };
  const live = await openParkControl(spot, { controller });
  const at = (t) => ({ time: stamp(t, "2026-03-02"), loadKw: 100 });
  expect(live.step(at(0)).warnings).toEqual([expect.stringMatching(/No price/)]);
  const energy = Array.from({ length: 24 }, (_, hour) => (hour === 3 ? 9 : hour === 2 ? 0.01 : 0.5));
  live.step({ ...at(1), prices: { from: "2026-03-02T00:00", energy }, storedKwh: { battery: 30 } });
  expect([2, 3].map((t) => live.step(at(t))).map(({ resourceKw, warnings }) => [resourceKw.battery, warnings])).toEqual(
    [
      [-25, undefined],
      [25, undefined],
    ],
  );
});

test("the clock may go back", async () => {
  const live = await openParkControl(batteryOnly, { controller: "rule", timeZone: "Europe/Berlin" });
  live.step({ time: "2026-10-24T23:00Z", loadKw: 80 });
  const answers = ["02:00", "02:00", "03:00"].map((clock) => live.step({ time: `2026-10-25T${clock}`, loadKw: 80 }));
  expect(answers.map(({ warnings }) => warnings)).toEqual([undefined, undefined, undefined]);
});

test("a measurement that is sent twice in the repeated hour does not skip to its second occurrence", async () => {
  const quarters = Array.from({ length: 192 }, (_, t) => `${stamp(t / 4)},${80 + (t % 9)}`);
  const load = { file: join(scratch({ "fine.csv": `time,load_kw\n${quarters.join("\n")}\n` }), "fine.csv") };
  const zoned = { ...batteryOnly, series: { load: { ...load, timeZone: "Europe/Berlin" } } };
  const live = await openParkControl(zoned, { controller: "rule" });
  const clocks = ["01:45", "02:00", "02:15", "02:15", "02:30", "02:45", "02:00", "02:15", "02:30", "02:45", "03:00"];
  const warnings = clocks.map((clock) => live.step({ time: `2026-10-25T${clock}`, loadKw: 80 }).warnings);
  expect(warnings).toEqual(clocks.map((_, i) => (i === 3 ? [expect.stringMatching(/already passed/)] : undefined)));
});

test("a meter's error value is refused, and so are right times after a clock that ran ahead", async () => {
  const state = newState();
  const live = await openParkControl(batteryOnly, { controller: "rule", state });
  live.step(measured(0));
  expect(() => live.step({ ...measured(1), loadKw: 65_535 })).toThrow(/`loadKw` is 65,535/);
  expect(() => live.step({ ...measured(1), forecast: { from: stamp(1), loadKw: [80, 8e4] } })).toThrow(/the unit/);
  live.step(measured(150));
  expect(() => live.step(measured(2))).toThrow(/skipped ahead to 2022-02-02T06:00/);
  for (const t of [0, 149]) expect(live.step(measured(t)).warnings).toEqual([expect.stringMatching(/already passed/)]);
  live.close();
  writeFileSync(state, readFileSync(state, "utf8").replace(/.*\n$/, ""));
  const corrected = await openParkControl(batteryOnly, { controller: "rule", state });
  expect(corrected.step(measured(1)).warnings).toBeUndefined();
  corrected.close();
});

test("the state of another site is refused, though its resources have the same names", async () => {
  const options = { controller: "rule", state: newState() };
  const north = { ...batteryOnly, name: "North" };
  (await openParkControl(north, options)).close();
  await expect(openParkControl({ ...north, name: "South" }, options)).rejects.toThrow(/North.*South/);
  const larger = { ...north, storage: [{ ...storage[0], powerKw: 50 }] };
  await expect(openParkControl(larger, options)).rejects.toThrow(/battery at 25.*battery at 50/);
  // A kill during a rewrite leaves this file behind.
  writeFileSync(`${options.state}.partial`, '{"kind":"park con');
  (await openParkControl({ ...north, tariff: { energy: 0.3 } }, options)).close();
});

test("a state that an editor has saved keeps its last step", async () => {
  const options = { controller: "rule", state: newState() };
  const live = await openParkControl(batteryOnly, options);
  for (const t of [0, 1]) live.step(measured(t));
  live.close();
  writeFileSync(options.state, `\ufeff\r\n${readFileSync(options.state, "utf8").trim().replaceAll("\n", "\r\n")}`);
  const reopened = await openParkControl(batteryOnly, options);
  expect(reopened.time).toBe(stamp(2));
  reopened.close();
});

test("unnamed sites with equal ratings are told apart, though a study may move or get new data", async () => {
  const options = { controller: "rule", state: newState() };
  const scaled = (scale) => JSON.stringify({ ...batteryOnly, series: { load: { file, column: "load_kw", scale } } });
  const folder = scratch({ "north.yaml": scaled(1), "moved.yaml": scaled(1), "south.yaml": scaled(0.8) });
  const open = async (name) => (await openParkControl(join(folder, name), options)).close();
  await open("north.yaml");
  await expect(open("south.yaml")).rejects.toThrow(/another load, in .*north\.yaml/);
  await open("moved.yaml");
  writeFileSync(join(folder, "moved.yaml"), scaled(0.9));
  await open("moved.yaml");
});

test.each([
  ["rule", "2022-01-27", "2021-03"],
  ["mpc", "2022-01-27", "2021-03"],
  ["mpc", "2026-01-05", "2025-02"],
])("%s charges up to the floor that an earlier peak sets, from %s", async (controller, from, month) => {
  const demand = [{ price: 30, ratchet: { share: 0.8 } }];
  const ratcheted = { ...batteryOnly, tariff: { energy: THREE_RATES, demand } };
  const at = (t) => ({ time: stamp(t, from), loadKw: 190, storedKwh: { battery: 8 } });
  const importsKw = async (earlierPeaks) => {
    const options = { controller, state: newState() };
    const first = await openParkControl(ratcheted, options);
    const refused = (peak) => () => first.step({ ...at(0), earlierPeaks: [{ month, peakKw: 250, ...peak }] });
    expect(refused({ month: from.slice(0, 7) })).toThrow(/monthPeakKw/);
    expect(refused({ month: "March" })).toThrow(/month/);
    expect(refused({ charge: "Winter" })).toThrow(/no demand charge named/);
    const orders = [first.step({ ...at(0), earlierPeaks })];
    first.close();
    const restarted = await openParkControl(ratcheted, options);
    for (let t = 1; t < 8; t++) orders.push(restarted.step(at(t)));
    restarted.close();
    if (from > "2026") expect(/earlierPeaks/.test(orders[0].warnings)).toBe(!earlierPeaks);
    return Math.max(...orders.map(({ gridKw }) => gridKw));
  };
  expect(await importsKw([{ month, peakKw: 250 }])).toBeCloseTo(0.8 * 250, 6);
  expect(await importsKw([{ month: "2020-01", peakKw: 250 }])).toBeLessThanOrEqual(190);
  expect(await importsKw()).toBeLessThanOrEqual(190);
});

test("earlier peaks that come in the middle of a run keep its steps, and a restart gives the same orders", async () => {
  const ratcheted = {
    ...batteryOnly,
    tariff: { energy: THREE_RATES, demand: [{ price: 30, ratchet: { share: 0.8 } }] },
  };
  const at = (t) => ({ ...measured(t), ...(t === 3 && { earlierPeaks: [{ month: "2021-06", peakKw: 250 }] }) });
  const options = { controller: "mpc", state: newState() };
  const steady = await openParkControl(ratcheted, { controller: "mpc" });
  for (const hours of [
    [0, 1, 2, 3],
    [4, 5, 6],
  ]) {
    const restarted = await openParkControl(ratcheted, options);
    for (const t of hours) expect(restarted.step(at(t))).toEqual(steady.step(at(t)));
    restarted.close();
  }
  steady.close();
  expect(readFileSync(options.state, "utf8").trim().split("\n")).toHaveLength(1 + 7);
});

test("the command answers line by line, and goes on after it is killed", async () => {
  const state = newState();
  const path = join(scratch({ "study.yaml": JSON.stringify(batteryOnly) }), "study.yaml");
  const steady = await openParkControl(batteryOnly, { controller: "mpc" });
  for (const from of [0, 12]) {
    const child = spawn(process.execPath, [
      join(root, "dist/cli/main.js"),
      "park",
      "control",
      path,
      "--controller",
      "mpc",
      "--state",
      state,
    ]);
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    const ask = async (text) => {
      child.stdin.write(`${text}\n`);
      return JSON.parse((await lines.next()).value);
    };
    expect((await ask("{")).error.problem).toMatch(/JSON/);
    for (let t = from; t < from + 12; t++)
      expect(await ask(JSON.stringify(measured(t)))).toEqual(steady.step(measured(t)));
    await expect(openParkControl(batteryOnly, { controller: "mpc", state })).rejects.toThrow(
      /is running from this state/,
    );
    child.kill("SIGKILL");
    await once(child, "exit");
  }
  await expect(openParkControl(study, { controller: "mpc", state })).rejects.toThrow(/site with battery in/);
  await expect(openParkControl(study, { controller: "mpc", state: file })).rejects.toThrow(/not the state/);
});

test("the server keeps a study's run over a restart, until it is reset", async () => {
  const first = await serve();
  const id = await first.study("park", parkFiles({ tariff: study.tariff, storage }));
  const ask = (server, measurement) =>
    server.call("POST", `studies/${id}/control`, { controller: "mpc", kva: 630, measurement });
  expect((await ask(first, measured(0))).json.time).toBe(stamp(0));
  expect((await ask(first, { ...measured(1), pvKw: 3 })).status).toBe(400);
  await first.close();
  const second = await serve({ data: first.data });
  expect((await ask(second, { loadKw: 90 })).json.time).toBe(stamp(1));
  await second.ok("DELETE", `studies/${id}/control`);
  expect((await ask(second, { loadKw: 90 })).json.error.problem).toMatch(/no `time`/);
});
