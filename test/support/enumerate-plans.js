import { annuityFactor } from "../../dist/equipment/finance.js";
import { totalOf } from "../../dist/grid/costs.js";
import { batteryAccount, throughputOf } from "../../dist/grid/operation/battery.js";
import { grownSeries } from "../../dist/grid/study.js";
import { PowerFlow } from "../../dist/network/power-flow.js";
import { bindSeries } from "../../dist/network/series.js";
import { withTap } from "../../dist/network/taps.js";

/** The least share from 0 to 1 with which `holdsWith` holds, or else 1. That share is the last one tried. */
function leastShare(holdsWith) {
  let [low, high] = [0, 1];
  for (let halving = holdsWith(1) ? 0 : 12; halving < 12; halving++)
    [low, high] = holdsWith((low + high) / 2) ? [low, (low + high) / 2] : [(low + high) / 2, high];
  holdsWith(high);
  return high;
}

/** The network with each circuit of a doubled line out in turn, under its emergency ratings. */
function circuitOutages(network) {
  const { branches } = network;
  const emergency = branches.map((it) => ({ ...it, ratingMva: it.emergencyMva ?? it.ratingMva }));
  return branches.flatMap((it, k) =>
    branches.some((other) => other !== it && other.from === it.from && other.to === it.to)
      ? { ...network, branches: emergency.toSpliced(k, 1) }
      : [],
  );
}

/**
 * The yearly cost of losses, curtailment and a `battery` on a network with one feeder, by AC power flow alone; infinite if
 * a limit is violated. A violated step absorbs all the Mvar allowed, charges what it must, and then curtails from the far
 * end inwards. Any other step discharges what it can. The battery starts with `storedMwh`, and must end with as much.
 */
function operatingCost(study, network, battery, storedMwh = 0) {
  const { curtailment = { costPerMwh: 0, maxShare: 0 }, reactive } = study.measures;
  const ratio = reactive ? Math.tan(Math.acos(reactive.powerFactor)) : 0;
  const series = grownSeries(study);
  const flow = new PowerFlow(network);
  const setStep = bindSeries(flow, series);
  const { generationMw: mw, generationMvar: mvar } = flow.injections;
  const yearly = (id) =>
    series
      .filter((it) => it.bus === id && it.quantity === "generationMw")
      .reduce((total, it) => total + it.scale * it.values.reduce((a, b) => a + b), 0);
  const budget = network.buses.map(({ id }) => curtailment.maxShare * yearly(id));
  const outages = (study.limits.outages ? circuitOutages(network) : []).map((it) => new PowerFlow(it));
  const isWithinLimits = (state) => {
    for (const [key, values] of Object.entries(flow.injections)) state.injections[key].set(values);
    return (
      state.solve() &&
      state.loadings().every((it) => it <= 1) &&
      state.vm().every((vm, i) => vm >= (network.buses[i].minVm ?? 0.9) && vm <= (network.buses[i].maxVm ?? 1.1))
    );
  };
  const holds = () => [flow, ...outages].every(isWithinLimits);
  const { minSoc = 0, maxSoc = 0, chargeEfficiency = 1, dischargeEfficiency = 1 } = study.storage ?? {};
  const discharged = new Float64Array(study.pricePerMwh.length);
  let [cost, stored] = [0, storedMwh];
  for (let t = 0; t < study.pricePerMwh.length; t++) {
    setStep(t);
    mvar.fill(0);
    if (!holds()) mvar.set(mw.map((it) => -ratio * it));
    const plant = battery && mw[battery.bus];
    if (battery) {
      const room = (battery.energyMwh * (maxSoc - minSoc) - stored) / chargeEfficiency;
      const [most, least] = [stored * dischargeEfficiency, room].map((it) => Math.min(battery.powerMw, it));
      const inject = (share) => {
        discharged[t] = most - share * (most + least);
        mw[battery.bus] = plant + discharged[t];
        return holds();
      };
      if (!inject(0)) leastShare(inject);
      stored -= discharged[t] > 0 ? discharged[t] / dischargeEfficiency : discharged[t] * chargeEfficiency;
    }
    for (let i = mw.length - 1; !holds(); i--) {
      if (i < 0) return Infinity;
      const [available, other] = i === battery?.bus ? [plant, discharged[t]] : [mw[i], 0];
      const most = Math.min(available, budget[i]);
      const share = leastShare((it) => {
        [mw[i], mvar[i]] = [available - it * most + other, -ratio * (available - it * most)];
        return holds();
      });
      budget[i] -= share * most;
      cost += share * most * curtailment.costPerMwh;
    }
    cost += flow.lossMw() * study.pricePerMwh[t];
  }
  if (Math.abs(stored - storedMwh) > 1e-6)
    return storedMwh > 0 ? Infinity : operatingCost(study, network, battery, stored);
  const owned = battery ? totalOf(batteryAccount(study, battery, throughputOf(study, discharged)).costs) : 0;
  return owned + (cost * 8760) / study.pricePerMwh.length;
}

/** The yearly cost of every feasible choice of tap position, replaced or doubled lines and one battery, found without the planner's models. */
export function enumeratedCosts(study, actions = ["replace"]) {
  const { network, measures, economics } = study;
  const [type = { costPerKm: 0, years: 1 }] = measures.lines;
  const batteries = study.stations.flatMap(({ bus, batteries }) => batteries.slice(1).map((it) => ({ ...it, bus })));
  const lines = network.branches.filter(({ kind }) => kind === "line" && measures.lines.length > 0);
  const unlimited = {
    ...network,
    buses: network.buses.map((it) => ({ ...it, minVm: 0, maxVm: 2 })),
    branches: network.branches.map((it) => ({ ...it, ratingMva: 0 })),
  };
  const before = operatingCost(study, unlimited);
  const choices = [undefined, ...actions];
  const ratingMva = Math.sqrt(3) * 0.02 * type.maxA;
  const renewed = (it) => ({
    ...{ ...it, id: `${it.id}+`, ratingMva, emergencyMva: ratingMva },
    ...{ rOhm: type.rOhmPerKm * it.lengthKm, xOhm: type.xOhmPerKm * it.lengthKm },
    ...{ bSiemens: 100 * Math.PI * type.cNfPerKm * 1e-9 * it.lengthKm },
  });
  return (measures.taps ? [-1, 0, 1, 2] : [0]).flatMap((position) =>
    Array.from({ length: choices.length ** lines.length }, (_, code) => {
      const taken = new Map(
        lines.map((it, n) => [it, choices[Math.floor(code / choices.length ** n) % choices.length]]),
      );
      const branches = network.branches.flatMap((it) =>
        taken.get(it) ? [...(taken.get(it) === "parallel" ? [it] : []), renewed(it)] : withTap(it, position),
      );
      const price = lines.filter((it) => taken.get(it)).reduce((total, it) => total + it.lengthKm * type.costPerKm, 0);
      const built = price * annuityFactor(economics.discountRate, type.years) - before;
      return [undefined, ...batteries].map(
        (battery) => built + operatingCost(study, { ...network, branches }, battery),
      );
    })
      .flat()
      .filter(Number.isFinite),
  );
}
