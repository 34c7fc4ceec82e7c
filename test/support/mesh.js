import { join } from "node:path";
import { seededRandom } from "../../dist/numerics/random.js";

/** Two weeks of hourly shapes that peak at different times, with noise. */
export function meshProfiles() {
  const random = seededRandom(5);
  const rows = Array.from({ length: 336 }, (_, t) => {
    const around = (hour, width) => Math.exp(-((((t % 24) - hour) / width) ** 2));
    const loads = [around(19, 3), around(11, 4), around(2, 3)].map((it) => 0.3 + 0.55 * it + 0.15 * random.uniform());
    const values = [...loads, around(12, 3) * random.uniform(), random.uniform() ** 2].map((it) => it.toFixed(3));
    return [new Date(Date.UTC(2025, 5, 2, t)).toISOString().slice(0, 16), ...values].join();
  });
  return `timestamp,evening,day,night,sun,wind\n${rows.join("\n")}\n`;
}

/**
 * A random 110 kV ring with chords and one to three slacks, whose outages come near every kind of limit. Its stations
 * have tap changers when `taps` is set. `folder` holds `meshProfiles` as profiles.csv.
 */
export function meshStudy(folder, seed, { taps = false } = {}) {
  const random = seededRandom(seed);
  const between = (low, high) => low + (high - low) * random.uniform();
  const size = 6 + random.index(7);
  const ring = [...Array(size).keys()];
  const slacks = new Set([0, ...ring.filter(() => random.uniform() < 0.1).slice(0, 2)]);
  const stations = ring.filter((i) => !slacks.has(i));
  const [km, band] = [between(4, 30), between(0.05, 0.1)];
  const line = (from, to) => {
    const length = km * between(0.4, 1.6);
    return { from, to, rOhm: 0.15 * length, xOhm: 0.4 * length, ratingMva: between(60, 160) };
  };
  const chords = ring.filter(() => random.uniform() < 0.3).map((i) => line(i, (i + 2 + random.index(size - 3)) % size));
  const regulation = taps && { taps: { stepPercent: 1.25, min: -4, max: 4 }, holds: { minVm: 0.99, maxVm: 1.03 } };
  return {
    kind: "grid",
    network: {
      buses: [...ring.map((id) => ({ id, kv: 110 })), ...stations.map((i) => ({ id: `${i}-10`, kv: 10 }))],
      generators: [...slacks].map((bus) => ({ bus, slack: true, vm: 1.03 })),
      lines: [...ring.map((i) => line(i, (i + 1) % size)), ...chords],
      transformers: stations.map((i) => ({
        ...{ from: i, to: `${i}-10`, mva: 20, units: 2, ukPercent: 10, loadLossKw: 100, noLoadKw: 20 },
        ...regulation,
      })),
    },
    profiles: { file: join(folder, "profiles.csv") },
    loads: stations.map((i) => ({
      ...{ bus: `${i}-10`, profile: ["evening", "day", "night"][random.index(3)] },
      ...{ mw: between(5, 24), powerFactor: between(0.88, 1) },
    })),
    renewables: stations
      .filter(() => random.uniform() < 0.4)
      .map((i) => ({ bus: `${i}-10`, profile: ["sun", "wind"][random.index(2)], mw: between(10, 36) })),
    growth: { years: 0 },
    limits: { minVm: 1 - band, maxVm: between(1.04, 1.08) },
    pricePerMwh: 600,
    transformers: [{ kv: 110, mva: 31.5, ukPercent: 10, loadLossKw: 100, noLoadKw: 20, replaceCost: 3e6 }],
  };
}
