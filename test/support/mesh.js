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

/**
 * Five to seven such rings, each behind two transformers on a 220 kV ring with one slack. That ring may be weak or heavily
 * loaded, and may itself be fed by regulating transformers.
 */
export function tieredStudy(folder, seed) {
  const random = seededRandom(seed);
  const between = (low, high) => low + (high - low) * random.uniform();
  const hubs = [...Array(5 + random.index(3)).keys()];
  const regulation = (minVm) => ({
    taps: { stepPercent: 1.25, min: -8, max: 8 },
    holds: { minVm, maxVm: minVm + 0.03 },
  });
  const [km, isRegulated] = [between(1, 25), random.uniform() < 0.4];
  const rings = hubs.map((hub) => {
    const { network, loads, renewables } = meshStudy(folder, 100 * seed + hub, { taps: random.uniform() < 0.6 });
    const own = (bus) => `${hub}/${bus}`;
    const shorter = between(0.15, 0.6);
    const mva = between(0.6, 1) * loads.reduce((total, { mw }) => total + mw, 0);
    return {
      buses: network.buses.map((it) => ({ ...it, id: own(it.id) })),
      lines: network.lines.map((it) => ({
        ...{ ...it, from: own(it.from), to: own(it.to) },
        ...{ rOhm: shorter * it.rOhm, xOhm: shorter * it.xOhm },
      })),
      transformers: [
        { from: hub, to: own(0), mva, units: 2, ukPercent: 12, loadLossKw: 300, ...(hub !== 1 && regulation(1.005)) },
        ...network.transformers.map((it) => ({ ...it, from: own(it.from), to: own(it.to) })),
      ],
      loads: loads.map((it) => ({ ...it, bus: own(it.bus) })),
      renewables: renewables.map((it) => ({ ...it, bus: own(it.bus) })),
    };
  });
  const all = (key) => rings.flatMap((it) => it[key]);
  const line = (from, to) => ({ from, to, rOhm: 0.05 * km, xOhm: 0.3 * km, ratingMva: between(250, 600) });
  const infeed = { from: "source", to: 0, mva: 900, units: 2, ukPercent: 12, loadLossKw: 900, ...regulation(1.01) };
  return {
    ...meshStudy(folder, seed),
    network: {
      buses: [
        ...hubs.map((id) => ({ id, kv: 220 })),
        ...all("buses"),
        ...(isRegulated ? [{ id: "source", kv: 380 }] : []),
      ],
      generators: [{ bus: isRegulated ? "source" : 0, slack: true, vm: 1.03 }],
      lines: [...hubs.map((i) => line(i, (i + 1) % hubs.length)), line(0, 3), line(1, 4), ...all("lines")],
      transformers: [...all("transformers"), ...(isRegulated ? [infeed] : [])],
    },
    loads: all("loads"),
    renewables: all("renewables"),
    limits: { minVm: between(0.9, 0.95), maxVm: between(1.045, 1.08), emergencyLoading: seed % 2 ? 1.3 : 1 },
  };
}
