import { expect, test } from "vitest";
import { series, smallSite } from "../../../../test/support/park.js";
import { seededRandom } from "../../../numerics/random.js";
import { AnalogueDays } from "./analogue-days.js";
import { ClockHours } from "./clock-hours.js";
import { LoadModel } from "./load-model.js";

/** The model's forecast for the hour `lead` later, from the first step of each hour. */
function forecasts(keys, lead) {
  const hours = new ClockHours(smallSite(keys));
  const model = new LoadModel();
  const issued = [];
  for (let t = 0; hours.of[t] + lead < hours.count; t++) {
    model.observe(hours, t);
    if (t === hours.edges[hours.of[t]]) issued.push(model.forecast(hours, hours.of[t], lead));
    model.complete(hours, t);
  }
  return issued;
}

test("the spread of the forecast is that of a load's known noise", () => {
  const random = seededRandom(1);
  const load = series(24 * 70, (t) => (t % 24 >= 8 && t % 24 < 18 ? 100 : 40) + 12 * (random.uniform() - 0.5));
  const last = forecasts({ series: { load } }, 3).slice(-168);
  const sigmaKw = last.reduce((kw, { upKw, downKw }) => kw + (upKw + downKw) / 2, 0) / last.length;
  // The noise alone gives √(2π) × E[max(0, e)] = 3.76 kW, and no forecast can do better.
  expect(sigmaKw).toBeGreaterThan(3.6);
  expect(sigmaKw).toBeLessThan(4.7);
});

test("an hour that the user's forecast covers only in part is forecast without it", () => {
  const load = series(96 * 3, () => 500);
  const partial = load.map((kw, t) => (t > 200 && t < 210 ? kw : Number.NaN));
  const hours = new ClockHours({ ...smallSite({ stepMinutes: 15, series: { load } }), forecasts: { loadKw: partial } });
  const model = new LoadModel();
  for (let t = 0; t < load.length; t++) {
    model.observe(hours, t);
    expect(model.forecast(hours, hours.of[t], 0)).toMatchObject({ meanKw: 500, swingKw: 0, noiseKw: 0 });
    model.complete(hours, t);
  }
});

test("a dull morning lowers the afternoon's solar forecast and leaves the night's load alone", () => {
  const random = seededRandom(2);
  const clearness = series(41, (day) => (day === 39 ? 0.2 : 0.4 + 0.6 * random.uniform()));
  const sun = (t) => Math.max(0, 100 * Math.sin((((t % 24) - 6) * Math.PI) / 12));
  const pv = series(24 * 41, (t) => sun(t) * clearness[Math.floor(t / 24)]);
  const keys = { series: { load: pv.map(() => 120), pv } };
  const [afternoon, night] = [2, 10].map((lead) => forecasts(keys, lead)[24 * 39 + 11].meanKw);
  expect(Math.abs(afternoon - (120 - 0.2 * sun(13)))).toBeLessThan(10);
  expect(night).toBeCloseTo(120, 0);
});

test("analogue days tell a holiday by its morning, across both changes of the clock", () => {
  const analogues = new AnalogueDays();
  const loadKw = (day, hour) => (hour >= 7 && hour < 17 && day % 5 !== 2 ? 100 : 20 + hour);
  for (let day = 0; day <= 22; day++) {
    for (let hour = 0; hour < (day === 22 ? 9 : 24); hour++) {
      const occurrences = hour === 2 && day === 19 ? 0 : hour === 2 && day === 9 ? 2 : 1;
      for (let i = 0; i < occurrences; i++) analogues.add(hour, loadKw(day, hour));
    }
  }
  expect(analogues.search(9, 0, loadKw(22, 9))).toBe(true);
  expect([...analogues.forecastKw.subarray(0, 12)]).toEqual(
    Array.from({ length: 12 }, (_, lead) => expect.closeTo(loadKw(22, 9 + lead), 3)),
  );
});
