import { busIndex } from "../../network/bus-index.js";
import { sum } from "../../numerics/vectors.js";
import type { BaseCase } from "../operation/base-case.js";

/** The impedance of parallel units and their susceptance, in p.u. on 1 MVA. */
export type Section = Record<"r" | "x" | "b", number>;

/** A branch that takes a smaller share of a change than this is left out. */
const LEAST_SHARE = 0.005;

/** By branch: the indices of its ends. */
function branchesOf({ year: { network } }: BaseCase): { from: number; to: number }[] {
  return network.branches.map((it) => {
    const [from, to] = [it.from, it.to].map((bus) => busIndex(network, bus));
    return { from, to };
  });
}

/**
 * What 1 p.u. more of a corridor's resistance, reactance and susceptance adds to the yearly cost of losses by changing the
 * currents, to first order. The impedance moves the voltage behind the corridor by ΔR P + ΔX Q. Injections there are of
 * constant power, so their currents follow it, all the way to the source. The susceptance injects Mvar at both ends.
 * The losses of the corridor itself are given apart.
 */
export function indirectLosses(baseCase: BaseCase, corridor: readonly number[]): Record<"own" | "others", Section> {
  const { year, samples, stepCost } = baseCase;
  const { factors, p, q, share, steps } = year;
  const branches = baseCase.once("branch ends", () => branchesOf(baseCase));
  const shares = new Float64Array(year.network.buses.length);
  const { from, to } = branches[corridor[0]];
  for (const i of year.areaOfBus[to].buses) for (const k of corridor) shares[i] += factors.ptdf(i)[k];
  const far = Math.abs(shares[to]) > Math.abs(shares[from]) ? to : from;
  const [atFrom, atTo, atFar] = [from, to, far].map((bus) => factors.ptdf(bus));
  const [mw, mvar] = [p, q].map((all) => samples.map((t) => sum(corridor.map((k) => share[k] * all[k][t]))));
  const [own, others] = [0, 1].map(() => ({ r: 0, x: 0, b: 0 }));
  branches.forEach((it, k) => {
    const upstream = atFar[k] * shares[far] ** 2;
    const behind = (1 - Math.min(1, Math.abs(atFar[k] * corridor.length))) * shares[it.to];
    if (Math.abs(upstream) + Math.abs(behind) < LEAST_SHARE) return;
    const total = corridor.includes(k) ? own : others;
    samples.forEach((t, n) => {
      const weight = (baseCase.r[k] * stepCost[t] * steps) / samples.length;
      const [branchMw, branchMvar] = [share[k] * p[k][t], share[k] * q[k][t]];
      const perVolt = upstream * (branchMw * mw[n] + branchMvar * mvar[n]) + behind * (branchMw ** 2 + branchMvar ** 2);
      total.r -= 2 * weight * perVolt * mw[n];
      total.x -= 2 * weight * perVolt * mvar[n];
      total.b += weight * branchMvar * (atFrom[k] + atTo[k]);
    });
  });
  return { own, others };
}
