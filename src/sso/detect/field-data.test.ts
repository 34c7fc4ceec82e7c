import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/cli.js";
import { ambientPower, ieeeCsv, pmuRecording, wandering } from "../../../test/support/pmu.js";
import { ssoDetectJob } from "../../commands/sso/detect-job.js";
import { inlineContext } from "../../core/context.js";
import { detectOscillation } from "./detect.js";

const run = async (csv) =>
  (await ssoDetectJob({ file: join(scratch({ "r.csv": csv }), "r.csv") }, inlineContext())).result;
const forcedBy = (swing, options) =>
  pmuRecording({ seconds: 60, terminals: 6, force: (t) => 20 * swing(t), ...options });

test.each([
  [2, 30],
  [6, 30],
  [10, 60],
  [15, 180],
])("an oscillation whose amplitude wanders is one alarm: seed %i, %i s", (seed, seconds) => {
  const swing = wandering({ seed, hz: 1.13 });
  const recording = ambientPower({ seed, seconds, hz: 0.4, damping: 0.06, rmsMw: 1, swing: (t) => 10 * swing(t) });
  expect(detectOscillation(recording).modes).toMatchObject([{ fDqHz: expect.closeTo(1.13, 1), state: "sustained" }]);
});

test("a few cycles of ambient movement are no alarm, and no all-clear unless they are damped", () => {
  const quiet = (seed, hz, damping) => detectOscillation(ambientPower({ seed, seconds: 20, hz, damping, rmsMw: 5 }));
  expect(quiet(29, 0.7, 0.08)).toMatchObject({ modes: [], conclusive: true, ringdowns: [{ state: "decaying" }] });
  expect(quiet(32, 0.3, 0.08)).toMatchObject({
    modes: [],
    conclusive: false,
    warnings: [expect.stringMatching(/too few cycles/)],
  });
  const swing = (t) => 15 * Math.exp(0.1 * (t - 20)) * Math.sin(2 * Math.PI * 0.3 * t);
  const growing = ambientPower({ seed: 1, seconds: 20, hz: 0.5, damping: 0.06, rmsMw: 0.7, swing });
  expect(detectOscillation(growing).modes).toMatchObject([{ state: "growing" }]);
});

test("an IEEE export with a dead PMU, an open line and a frequency of zeros names the forced machine", async () => {
  const { times, channels } = forcedBy(wandering({ seed: 1, hz: 1.13 }), { terminals: 9 });
  for (const { values } of channels.slice(30, 35)) values.fill(Number.NaN);
  for (const c of [0, 38, 39]) channels[c].values.fill(0);
  expect((await run(ieeeCsv({ times, channels }))).modes).toMatchObject([
    { fDqHz: expect.closeTo(1.13, 1), unit: "MW", source: "Sub:4:Gen:G4" },
  ]);
});

/** As a historian exports it: clock times, tags, and volts and amperes without units. */
function historianCsv({ times, channels }, suffixes) {
  const tags = channels.map((_, c) => `"[${c + 1}] GPA_UNIT${Math.floor(c / 5) + 1}${suffixes[c % 5]}"`);
  const clock = (t) => new Date(1.6e12 + Math.round(1000 * t)).toISOString().slice(0, -1).replace("T", " ");
  const row = (t, n) => [
    clock(t),
    ...channels.map(({ unit, values }) => (values[n] * (unit === "KV" ? 1000 : 1)).toFixed(3)),
  ];
  return [['"Timestamp"', ...tags], ...Array.from(times, row)].join("\r\n");
}

const forced = forcedBy((t) => Math.sin(2 * Math.PI * 1.13 * t), { seconds: 40 });
const [{ amplitude }] = detectOscillation(forced).modes;
test.each([
  [[":ABBF", "-PM1:ABBV", "-PA1:ABBVH", "-PM2:ABBI", "-PA2:ABBIH"]],
  [[":FREQ", "-PM1:VPHM", "-PA1:VPHA", "-PM2:IPHM", "-PA2:IPHA"]],
  [
    [
      ":Frequency",
      "-PM1:PosSeq_VoltageMagnitude",
      "-PA1:PosSeq_VoltageAngle",
      "-PM2:PosSeq_CurrentMagnitude",
      "-PA2:PosSeq_CurrentAngle",
    ],
  ],
  [[" FQ:F", " PM1:V", " PA1:VH", "_PM2:I", "_PA2:IH"]],
  [[":FREQ", ":BUS-V1-MAG", ":BUS-V1-ANG", ":OUT I1 MAG", ":OUT I1 ANG"]],
  [[":FREQ", ":BUS_V1_MAG", ":BUS_V1_ANG", ":OUT_I1_MAG", ":OUT_I1_ANG"]],
])("point tags %j give the megawatts and the source that named columns give", async (suffixes) => {
  expect((await run(historianCsv(forced, suffixes))).modes).toMatchObject([
    { amplitude: expect.closeTo(amplitude, 0), unit: "MW", source: expect.stringMatching(/^GPA_UNIT4/) },
  ]);
});

test("an export without its times is refused for that", async () => {
  const tags = [":ABBF", "-PM1:ABBV", "-PA1:ABBVH", "-PM2:ABBI", "-PA2:ABBIH"];
  for (const csv of [ieeeCsv(forced), historianCsv(forced, tags)])
    await expect(run(csv.replace(/^[^,\n]*,/gm, ""))).rejects.toThrow("no column of times");
});

test("without a telling name, an angle that wraps is no oscillation, and a frequency's swing is one", () => {
  const times = Float64Array.from({ length: 3600 }, (_, n) => n / 30);
  const found = (signal) =>
    detectOscillation({ times, channels: [{ name: "PPA:7", unit: "", values: times.map(signal) }] });
  expect(found((t) => ((360 * 0.12 * t) % 360) - 180).modes).toEqual([]);
  expect(found((t) => 59.98 + 0.02 * Math.sin(2 * Math.PI * 0.7 * t)).modes).toMatchObject([{ state: "sustained" }]);
});
