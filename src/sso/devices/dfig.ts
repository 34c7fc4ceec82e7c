import { z } from "zod";
import { abs, add, arg, type Complex, complex, conj, div, mul, scale, sub } from "../../numerics/complex.js";
import { ANTI_WINDUP, excess, limitAbove } from "./converter.js";
import { type DeviceKind, orZero, positive, stateLayout, type Terminal, type Unit } from "./device.js";

/**
 * A doubly-fed induction generator (DFIG, Type 3), whose rotor current control causes sub-synchronous control
 * interaction (SSCI) with a series capacitor. The defaults are illustrative, and no maker's.
 */
export const turbineSchema = z.strictObject({
  ratedMw: positive(1.5, "One turbine's power at and above the rated wind, in MW."),
  powerFactor: z.number().min(0.1).max(1).describe("Rated MW over rated MVA, the base of p.u. values.").default(0.9),
  ratedWindMs: positive(11.5, "The wind at which power, rising with its cube, reaches the rating, in m/s."),
  speedAtCalm: orZero(0.05, "Rotor speed is this plus speedPerMs times the wind, in p.u."),
  speedPerMs: orZero(0.1, "Rise of the rotor speed with the wind, in p.u. per m/s."),
  minSpeed: positive(0.7, "The lowest rotor speed, in p.u."),
  maxSpeed: positive(1.2, "The highest rotor speed, in p.u."),
  Rs: orZero(0.00488, "Stator resistance, in p.u."),
  Xls: positive(0.09231, "Stator leakage reactance, in p.u."),
  Rr: orZero(0.00549, "Rotor resistance, in p.u."),
  Xlr: positive(0.09955, "Rotor leakage reactance, in p.u."),
  Xm: positive(3.95279, "Magnetising reactance, in p.u."),
  Kpr: orZero(0.2, "Proportional gain of the rotor current loop, in p.u."),
  Kir: orZero(4, "Integral gain of the rotor current loop, in 1/s."),
  Kpo: orZero(0.1, "Proportional gain of the stator power loops, in p.u."),
  Kio: orZero(10, "Integral gain of the stator power loops, in 1/s."),
  Kpp: orZero(60, "Proportional gain of the phase-locked loop, in rad/s."),
  Kip: orZero(1400, "Integral gain of the phase-locked loop, in rad/s²."),
  Xg: positive(0.3, "Reactance of the grid-side converter's choke, in p.u."),
  Rg: orZero(0.003, "Resistance of the grid-side converter's choke, in p.u."),
  Kpg: orZero(0.83, "Proportional gain of the grid-side current loop, in p.u."),
  Kig: orZero(5, "Integral gain of the grid-side current loop, in 1/s."),
  Tdc: positive(0.01, "Time constant of the DC link, in s."),
  Kpd: orZero(1, "Proportional gain of the DC voltage loop, in p.u."),
  Kid: orZero(20, "Integral gain of the DC voltage loop, in 1/s."),
  Bf: positive(0.05, "Susceptance of the terminal filter's capacitor, in p.u."),
  Rf: orZero(0.3, "Resistance in series with the terminal filter's capacitor, in p.u."),
  RT: orZero(0.01, "Resistance of the transformer and collector, in p.u."),
  XT: positive(0.14, "Reactance of the transformer and collector, in p.u."),
  Imax: positive(1.2, "Limit of the rotor and grid-side current references in simulation, in p.u."),
  Vrmax: positive(0.45, "Limit of the rotor voltage in simulation, in p.u."),
});

export type Turbine = Readonly<z.output<typeof turbineSchema>>;

export const ratingMva = (turbine: Turbine): number => turbine.ratedMw / turbine.powerFactor;

function windPower(turbine: Turbine, windMs: number): number {
  const share = Math.min(1, windMs / turbine.ratedWindMs);
  return turbine.powerFactor * share * share * share;
}

export function rotorSpeed({ speedAtCalm, speedPerMs, minSpeed, maxSpeed }: Turbine, windMs: number): number {
  return Math.max(minSpeed, Math.min(maxSpeed, speedAtCalm + speedPerMs * windMs));
}

// Stator and rotor currents flow into the machine, ig out of the grid-side converter, and iT towards the grid.
const { names, at, pack } = stateLayout(
  ["psiS", "psiR", "xr", "ig", "xg", "vc", "iT"],
  ["xP", "xQ", "theta", "xPll", "vDc", "xDc"],
);
const { psiS, psiR, xr, ig, xg, vc, iT, xP, xQ, theta, xPll, vDc, xDc } = at;
const OUTPUT = names.length;

const J = complex(0, 1);
const MAX_ROUNDS = 200;

class DfigUnit implements Unit {
  readonly state: Float64Array;
  /** The stator power that the outer loops hold. */
  readonly reference: Complex;
  private readonly slip: number;
  private readonly omega0: number;
  private readonly currentLimit: number;
  private readonly voltageLimit: number;
  // Most calls repeat the angle of the call before, and its sine and cosine cost as much as all the rest.
  private angle = 0;
  private cos = 1;
  private sin = 0;

  constructor(
    private readonly turbine: Turbine,
    { u, i, omega0, input: windMs }: Terminal,
  ) {
    const { Rs, Xls, Rr, Xlr, Xm, Rg, Bf, Rf, RT, XT } = turbine;
    const Xs = Xls + Xm;
    const Xr = Xlr + Xm;
    const slip = 1 - rotorSpeed(turbine, windMs);
    const v = add(u, mul(complex(RT, XT), i));
    const e = scale(v, 1 / abs(v));
    const filter = div(v, complex(Rf, -1 / Bf));
    const machineAt = (g: number): Record<"is" | "stator" | "ir" | "rotor" | "vr", Complex> => {
      const is = sub(scale(e, g), add(i, filter));
      const stator = mul(J, sub(scale(is, Rs), v));
      const ir = scale(sub(stator, scale(is, Xs)), 1 / Xm);
      const rotor = add(scale(is, Xm), scale(ir, Xr));
      return { is, stator, ir, rotor, vr: add(scale(ir, Rr), mul(complex(0, slip), rotor)) };
    };
    // The converter's current g carries the rotor's power. The balance is quadratic in g, so the secant is quick.
    let g = 0;
    let before = 0;
    let excessBefore = 0;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const { ir, vr } = machineAt(g);
      const excess = g + (vr.re * ir.re + vr.im * ir.im + Rg * g * g) / abs(v);
      if (!(Math.abs(excess) > 1e-15) || excess === excessBefore) break;
      const step = round === 0 ? excess : (excess * (g - before)) / (excess - excessBefore);
      before = g;
      excessBefore = excess;
      g -= step;
    }
    const { is, stator, ir, rotor, vr } = machineAt(g);
    const irLocal = mul(ir, conj(e));
    this.state = pack({
      psiS: stator,
      psiR: rotor,
      xr: mul(sub(vr, mul(complex(0, slip * (Xr - (Xm * Xm) / Xs)), ir)), conj(e)),
      ig: scale(e, g),
      xg: complex(Rg * g),
      vc: sub(v, scale(filter, Rf)),
      iT: i,
      xP: irLocal.re,
      xQ: -irLocal.im,
      theta: arg(v),
      xPll: 0,
      vDc: 1,
      xDc: g,
    });
    this.reference = scale(mul(v, conj(is)), -1);
    this.slip = slip;
    this.currentLimit = limitAbove(turbine.Imax, ir);
    this.voltageLimit = limitAbove(turbine.Vrmax, vr);
    this.omega0 = omega0;
  }

  derivatives(x: Float64Array, ud: number, uq: number, dx: Float64Array): void {
    const { turbine: t, omega0, slip } = this;
    if (x[theta] !== this.angle) {
      this.angle = x[theta];
      this.cos = Math.cos(x[theta]);
      this.sin = Math.sin(x[theta]);
    }
    const { cos, sin } = this;
    const Xs = t.Xls + t.Xm;
    const Xr = t.Xlr + t.Xm;
    const delta = Xs * Xr - t.Xm * t.Xm;
    const perDelta = 1 / delta;

    // Currents, and the terminal voltage.
    const isD = (Xr * x[psiS] - t.Xm * x[psiR]) * perDelta;
    const isQ = (Xr * x[psiS + 1] - t.Xm * x[psiR + 1]) * perDelta;
    const irD = (Xs * x[psiR] - t.Xm * x[psiS]) * perDelta;
    const irQ = (Xs * x[psiR + 1] - t.Xm * x[psiS + 1]) * perDelta;
    const ifD = x[ig] - isD - x[iT];
    const ifQ = x[ig + 1] - isQ - x[iT + 1];
    const vD = x[vc] + t.Rf * ifD;
    const vQ = x[vc + 1] + t.Rf * ifQ;

    // Rotor-side converter: power loops outside a current loop, in the frame of the PLL.
    const errorP = this.reference.re + (vD * isD + vQ * isQ);
    const errorQ = this.reference.im + (vQ * isD - vD * isQ);
    const refD = t.Kpo * errorP + x[xP];
    const refQ = -(t.Kpo * errorQ + x[xQ]);
    const cut = excess(refD, refQ, this.currentLimit);
    const erD = (1 - cut) * refD - (irD * cos + irQ * sin);
    const erQ = (1 - cut) * refQ - (irQ * cos - irD * sin);
    const crD = t.Kpr * erD + x[xr];
    const crQ = t.Kpr * erQ + x[xr + 1];
    const decoupling = (slip * delta) / Xs;
    const wantedD = crD * cos - crQ * sin - decoupling * irQ;
    const wantedQ = crD * sin + crQ * cos + decoupling * irD;
    const voltageCut = excess(wantedD, wantedQ, this.voltageLimit);
    const vrD = (1 - voltageCut) * wantedD;
    const vrQ = (1 - voltageCut) * wantedQ;

    // Grid-side converter: the DC voltage loop outside a current loop.
    const refG = t.Kpd * (x[vDc] - 1) + x[xDc];
    const gridCut = excess(refG, 0, this.currentLimit);
    const egD = (1 - gridCut) * refG - (x[ig] * cos + x[ig + 1] * sin);
    const egQ = x[ig] * sin - x[ig + 1] * cos;
    const cgD = t.Kpg * egD + x[xg];
    const cgQ = t.Kpg * egQ + x[xg + 1];
    // What the converter adds to its feed-forward of v + jXg·ig.
    const driveD = cgD * cos - cgQ * sin;
    const driveQ = cgD * sin + cgQ * cos;
    const pllError = vQ * cos - vD * sin;

    dx[psiS] = omega0 * (vD - t.Rs * isD + x[psiS + 1]);
    dx[psiS + 1] = omega0 * (vQ - t.Rs * isQ - x[psiS]);
    dx[psiR] = omega0 * (vrD - t.Rr * irD + slip * x[psiR + 1]);
    dx[psiR + 1] = omega0 * (vrQ - t.Rr * irQ - slip * x[psiR]);
    dx[xr] = (1 - voltageCut) * t.Kir * erD;
    dx[xr + 1] = (1 - voltageCut) * t.Kir * erQ;
    dx[ig] = (omega0 / t.Xg) * (driveD - t.Rg * x[ig]);
    dx[ig + 1] = (omega0 / t.Xg) * (driveQ - t.Rg * x[ig + 1]);
    dx[xg] = t.Kig * egD;
    dx[xg + 1] = t.Kig * egQ;
    dx[vc] = (omega0 / t.Bf) * (ifD + t.Bf * x[vc + 1]);
    dx[vc + 1] = (omega0 / t.Bf) * (ifQ - t.Bf * x[vc]);
    dx[iT] = (omega0 / t.XT) * (vD - ud - t.RT * x[iT] + t.XT * x[iT + 1]);
    dx[iT + 1] = (omega0 / t.XT) * (vQ - uq - t.RT * x[iT + 1] - t.XT * x[iT]);
    dx[xP] = t.Kio * errorP - ANTI_WINDUP * cut * refD;
    dx[xQ] = t.Kio * errorQ + ANTI_WINDUP * cut * refQ;
    dx[theta] = t.Kpp * pllError + x[xPll];
    dx[xPll] = t.Kip * pllError;
    dx[vDc] = -(vrD * irD + vrQ * irQ + (driveD + vD) * x[ig] + (driveQ + vQ) * x[ig + 1]) / (t.Tdc * x[vDc]);
    dx[xDc] = t.Kid * (x[vDc] - 1) - ANTI_WINDUP * gridCut * refG;
    dx[OUTPUT] = x[iT];
    dx[OUTPUT + 1] = x[iT + 1];
  }
}

export const dfig: DeviceKind<Turbine> = {
  title: "DFIG",
  schema: turbineSchema,
  states: () => names,
  power: windPower,
  inputs: ({ ratedWindMs }) => [0.5, 0.75, 0.9, 1.2].map((share) => share * ratedWindMs),
  schedule: { parameters: ["speedAtCalm", "speedPerMs", "minSpeed", "maxSpeed"], value: rotorSpeed },
  start: (turbine, terminal) => new DfigUnit(turbine, terminal),
};
