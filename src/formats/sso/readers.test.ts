import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scratch } from "../../../test/support/cli.js";
import { fuzz, mutate, mutateNumber } from "../../../test/support/mutate.js";
import { example } from "../../../test/support/sso.js";
import { ssoDetectJob } from "../../commands/sso/detect-job.js";
import { ssoModesJob } from "../../commands/sso/modes-job.js";
import { inlineContext } from "../../core/context.js";
import { seededRandom } from "../../numerics/random.js";
import { ModeSolver } from "../../sso/modes/solver.js";
import { Decider } from "../../sso/shedding/decider.js";
import { measure } from "../../sso/shedding/measurement.js";
import { readAdmittanceTable } from "./admittance-table.js";
import { readAgent } from "./agent.js";
import { readMeasurement } from "./measurement.js";
import { readPrevious } from "./previous-decision.js";
import { readSystem } from "./study.js";

const text = (name) => readFileSync(example(name), "utf8");
const folder = scratch({ "radial-network.yaml": text("radial-network.yaml") });
const csv = (rows) => rows.map((row) => row.join()).join("\n");
const range = (count) => [...Array(count).keys()];
const clock = (seconds) => new Date(Date.UTC(2024, 1, 29, 23, 59, 59, 950) + Math.round(1000 * seconds)).toISOString();

function saved(content, name = "a.csv") {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

async function survives(clean, read, options) {
  const counts = await fuzz(clean, read, options);
  expect(Math.min(counts.read, counts.refused)).toBeGreaterThan(0);
}

const system = await readSystem(example("study.yaml"));

describe("a recording in CSV", () => {
  const wave = (t) => (50 + 2 * Math.exp(3 * t) * Math.sin(2 * Math.PI * 31 * t)).toFixed(4);
  const recording = (head, cells) =>
    [head, ...range(400).map((i) => `${cells(i / 1000)},${wave(i / 1000)}`)].join("\n");
  const detect = async (content) => (await ssoDetectJob({ file: saved(content) }, inlineContext())).result;

  test.each([
    ["Time (msec),P", (t) => 1000 * t],
    ["TimeMs,P", (t) => 1000 * t],
    ["t/μs,P", (t) => 1e6 * t],
    ["Time,P\nmilliseconds,MW", (t) => 1000 * t],
    ["Time,P", (t) => `${(1000 * t).toFixed(1)} ms`],
    ["# time_s,P", (t) => t.toExponential(18)],
    ["Rate,1000\nStart,12:00:00\nTimestamp,P", clock],
    ["Date,Time,Status,P", (t) => `${clock(t).replace("T", ",")},OK`],
    ["time,1", (t) => t],
  ])("under %j gives the wave that was written", async (head, cells) => {
    expect(await detect(recording(head, cells))).toMatchObject({
      samples: 400,
      channels: [{}],
      modes: [{ frequencyHz: expect.closeTo(31, 3), sigma: expect.closeTo(3, 2) }],
    });
  });

  test.each([
    ["Time (cycles),P", (t) => 60 * t, /:1: Column Time is in cycles/],
    ["Time,P", (t) => (t < 0.2 ? `${(1000 * t).toFixed(1)} ms` : `${t} s`), /:202: .* another unit/],
    ["Time,P", (t) => clock(t).slice(14, 21), /:3: Times must increase/],
  ])("under %j is refused with the cause", async (head, cells, message) => {
    await expect(detect(recording(head, cells))).rejects.toThrow(message);
  });

  test("survives damage", async () => {
    for (const cells of [String, clock]) await survives(recording("time,P", cells), detect, { runs: 60 });
  });
});

describe("a measurement", () => {
  const solver = new ModeSolver(system);
  const decider = new Decider(solver);
  const { time_s, ...channels } = measure(
    solver,
    solver.solve({ ...system.normal, linesOut: ["25-26"] }),
    seededRandom(1),
  );
  const table = (head, cells, column = (name, value) => [name, value]) => [
    [head, ...Object.keys(channels).map((name) => column(name, 0)[0])],
    ...range(24).map((t) => [
      cells(time_s[t]),
      ...Object.entries(channels).map(([name, x]) => column(name, x[t])[1].toFixed(7)),
    ]),
  ];
  const decide = async (content) => decider.decide(await readMeasurement(saved(content)));
  const inRadians = (name, x) =>
    /^.a/.test(name) ? [`${name.replace("_", "-")} [Radians]`, (x * Math.PI) / 180] : [name, x];

  test.each([
    ["clock times over midnight", table("Timestamp", clock)],
    ["the date and the time apart", table("Date,Time (UTC)", (t) => clock(t).replace("T", ","))],
    ["Unix milliseconds", table("TIMESTAMP", (t) => Math.round(1.7e12 + 1000 * t))],
    ["radians", table("t", String, inRadians)],
    [
      "a frame lost, one sent twice and the rest newest first",
      ((rows) => [rows[0], ...rows.slice(1).with(5, rows[9]).reverse()])(table("time_s", String)),
    ],
  ])("with %s gives the clean file's order", async (_, rows) => {
    expect(await decide(csv(rows))).toMatchObject({ status: "cured", actions: [{ bus: 27, turbines: 300 }] });
  });

  test.each([
    ["times cut to seconds", table("time_s", (t) => t.toFixed(0)), /Different frames have the same time/],
    [
      "kilovolts",
      table("time_s", String, (name, x) => [name, /^vm/.test(name) ? 345 * x : x]),
      /voltages are about 35\d, so they are not in p\.u\./,
    ],
  ])("with %s is refused with the cause", async (_, rows, message) => {
    await expect(decide(csv(rows))).rejects.toThrow(message);
  });

  test("with times cut to hundredths keeps every frame, in the rows' order", async () => {
    const [clean, cut] = [String, (t) => t.toFixed(2)].map((cells) => table("time_s", cells));
    const { sigmaBefore } = await decide(csv(clean));
    for (const rows of [cut, [cut[0], ...cut.slice(1).reverse()]]) {
      expect((await decide(csv(rows))).sigmaBefore).toBeCloseTo(sigmaBefore, 5);
    }
  });

  test("survives damage", () => survives(csv(table("time_s", String)), decide, { runs: 30 }));
});

describe("a vendor's table", () => {
  // A resistance of 0.05 in series with a reactance of 0.3 at 60 Hz.
  const hertz = range(30).map((k) => 2 + 4 * k);
  const [size, radians] = [(f) => 1 / Math.hypot(0.05, f / 200), (f) => -Math.atan2(f / 200, 0.05)];
  const [re, im] = [Math.cos, Math.sin].map((part) => (f) => size(f) * part(radians(f)));
  const table = (head, ...columns) => csv([[head], ...hertz.map((f) => columns.map((column) => column(f)))]);

  test.each([
    ["Y_real,Y_imag,Frequency (Hz)", re, im, (f) => f],
    ["f_abc (kHz),y_re (p.u.),y_im (p.u.)", (f) => f / 1000, re, im],
    ["f（kHz）,y_re（%）,y_im（%）", (f) => f / 1000, (f) => 100 * re(f), (f) => 100 * im(f)],
    ["omega,y_mag,y_phase (rad)", (f) => 2 * Math.PI * f, size, radians],
    ["f_abc_hz,y_mag (dB),y_deg", (f) => f, (f) => 20 * Math.log10(size(f)), (f) => (radians(f) * 180) / Math.PI],
  ])("under %j holds the same admittance", async (head, ...columns) => {
    expect(await readAdmittanceTable(saved(table(head, ...columns)))).toMatchObject({
      frame: "abc",
      frequenciesHz: hertz.map((f) => expect.closeTo(f, 9)),
      responses: [hertz.map((f) => ({ re: expect.closeTo(re(f), 9), im: expect.closeTo(im(f), 9) }))],
    });
  });

  test.each([
    ["f_abc_hz,y_re (kV),y_im (kV)", /is in kV/],
    ["f_dq_hz,y_re,y_im", /in the dq frame/],
    ["f_abc_hz,y_mag,other", /lacks y_deg/],
    ["f_abc_hz,y_deg,y_mag", /:2: This magnitude is negative/],
  ])("under %j is refused with the cause", async (head, message) => {
    await expect(readAdmittanceTable(saved(table(head, (f) => f, re, im)))).rejects.toThrow(message);
  });

  const study = saved(text("radial.yaml").replace("turbines: 50", "turbines: 50, admittance: a.csv"), "vendor.yaml");
  const modes = async (content) => saved(content) && (await ssoModesJob({ study }, inlineContext())).result;

  test("gives no verdict where it misses most of the band, or no model follows it", async () => {
    await expect(modes(table("f,y_re,y_im", (f) => f / 1000, re, im))).rejects.toThrow(
      /covers less than half of 2 to 50 Hz/,
    );
    const random = seededRandom(1);
    await expect(
      modes(
        table(
          "f,y_re,y_im",
          (f) => f,
          () => random.normal(),
          () => random.normal(),
        ),
      ),
    ).rejects.toThrow(/misses it by/);
  });

  test("survives damage", () => {
    return survives(
      table("f_abc_hz,y_re,y_im", (f) => f, re, im),
      modes,
      { runs: 30 },
    );
  });
});

test.each([mutate, mutateNumber])(
  "a damaged study, network or scenario gives an input error or modes without NaN (%#)",
  async (damage) => {
    const turbine = JSON.stringify({ ...system.farms[0].turbine }, null, 1).replaceAll("\n", "\n ");
    const clean = {
      "s.yaml": text("radial.yaml")
        .replace(/turbine: .*/, `turbine: ${turbine}`)
        .replace("radial-network", "n"),
      "n.yaml": text("radial-network.yaml"),
      "c.yaml": "linesOut: []\ncompensation: { line: 0.4 }\nturbines: [40]\nwindMs: 8.5\n",
    };
    for (const name of Object.keys(clean)) {
      const modes = async (content) => {
        const [study, , scenario] = Object.entries({ ...clean, [name]: content }).map(([file, it]) => saved(it, file));
        return (await ssoModesJob({ study, scenario }, inlineContext())).result;
      };
      await survives(clean[name], modes, { runs: 25, damage });
    }
  },
);

test("a damaged agent is refused", async () => {
  const bytes = readFileSync(example("agent.safetensors"));
  const whole = await readAgent(example("agent.safetensors"), system);
  // The description and the places of the numbers stand in the first few thousand bytes.
  const read = async (head) => {
    const data = await readAgent(saved(Buffer.concat([head, bytes.subarray(12_000)]), "a.safetensors"), system);
    expect([data.threshold, data.layers[0].bias]).toEqual([whole.threshold, whole.layers[0].bias]);
  };
  expect((await fuzz(Uint8Array.from(bytes.subarray(0, 12_000)), read, { runs: 30 })).refused).toBeGreaterThan(20);
});

test.each([
  ['{\n"round": 1,\n}', /previous.json:3: This is not valid JSON/],
  ['{ "round": 1, "turbinesShed": "120", "totalLostMw": 90 }', /`turbinesShed` is "120", but must be a number/],
  ['{ "round": 1, "turbinesShed": 120 }', /`totalLostMw` is missing/],
])("the previous decision %j is refused with the cause", async (content, message) => {
  await expect(readPrevious(saved(content, "previous.json"))).rejects.toThrow(message);
});
