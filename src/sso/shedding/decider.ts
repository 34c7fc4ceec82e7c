import { amount, listed } from "../../core/text.js";
import { mean, tabulate } from "../../numerics/vectors.js";
import { GROUND } from "../circuit.js";
import { notAssessed } from "../coverage.js";
import { DAMPED_SIGMA, grows } from "../modes/mode.js";
import type { ModeSolver } from "../modes/solver.js";
import { someOf } from "../names.js";
import type { System } from "../system.js";
import { rawDataDissent, tablesOnline } from "../vendor/nyquist.js";
import type { MeasuredSwing } from "./deadline.js";
import { type Decision, finiteOrNull, type Previous, sheddingOf, undecided } from "./decision.js";
import type { Emergency } from "./emergency.js";
import { type Estimate, estimateScenario } from "./estimate.js";
import { type ChannelFault, faultSentences } from "./faults.js";
import type { Correction } from "./margins.js";
import { leastSigma, type MeasuredMode, measuredMode } from "./measured-mode.js";
import { type Channels, channelsOf, type Measurement } from "./measurement.js";
import type { Order } from "./orders.js";
import { planOrder } from "./plan.js";
import { type PossibleState, possibleStates } from "./possible-states.js";
import { completed, type Reading, readWindow } from "./reading.js";
import { failureChance } from "./risk.js";
import { WindowReader } from "./window.js";

/** What the decider asks of an agent. */
export interface Adviser {
  readonly threshold: number;
  /** How unlike its training the reading is. */
  mmd(reading: Reading): number;
  /** Its order, with the rounds after the first played on the model, until σ is at `target`. */
  propose(event: Emergency, reading: Reading, target: number): Order;
}

/** What a decision may be told besides the measurement. */
export interface DecideOptions {
  /** The decision of the same event whose order has been carried out. */
  readonly previous?: Previous;
  /** In place of the study's `shedding.delayS`. */
  readonly delayS?: number;
}

type Verdict = Omit<Decision, "milliseconds">;

/** Orders stay this share below the largest loss, since the farms' power is an estimate too. */
const LOSS_RESERVE = 0.002;
/** A model that needs a larger error in its parameters to explain the measurement cannot confirm an order. */
const MAX_CORRECTION = 0.3;
/** The second order of an event leaves this much more margin, in 1/s, and each later one twice as much again. */
const ESCALATION = 1;

const UNEXPLAINED = "whether the movement in the frames grows, which needs a longer measurement";
export const UNTIMED = "whether the order acts before protection does";
export const AFTER_FAULT = "the earlier deadline when a fault precedes the trip";
const ON_FIT = "the order on the vendors' raw tables, as it was confirmed on their fit";
export const BEYOND_MARGIN = "a plant with several parameters near the end of `parameterSpread` at once";
export const AFTER_SHEDDING = "frequency and loading after shedding";
/** What a test of shedding on events drawn from the model leaves out. */
export const BEYOND_TRIALS = [UNTIMED, AFTER_SHEDDING, "plants that differ from the model"];

/** Turns measurements into confirmed orders, with the system and any agent kept ready. Use one a thread. */
export class Decider {
  readonly system: System;
  readonly channels: Channels;
  private readonly windows: WindowReader;
  private readonly gaps = new Map<string, readonly string[]>();

  constructor(
    readonly solver: ModeSolver,
    readonly adviser?: Adviser,
  ) {
    this.system = solver.system;
    this.channels = channelsOf(this.system);
    this.windows = new WindowReader(this.channels);
  }

  read(measurement: Measurement): Reading {
    return readWindow(this.system, this.channels, this.windows.read(measurement));
  }

  /** A measurement that has no times, too few frames or another system's columns throws `InputError`. */
  decide(measurement: Measurement, options: DecideOptions = {}): Decision {
    const began = performance.now();
    const { solver } = this;
    const reading = this.read(measurement);
    const estimate = estimateScenario(solver, this.channels, reading);
    const faults = [...reading.faults, ...this.stillFaults(reading, estimate), ...(estimate?.faults ?? [])];
    const warnings = faultSentences(faults);
    if (reading.strangers.length > 0) warnings.push(`Not of this system, and left out: ${someOf(reading.strangers)}.`);
    if (reading.gappy.length > 0) warnings.push(`A few frames are missing in ${someOf(reading.gappy)}.`);
    const { mode: measured = null, moves } = measuredMode(reading);
    let verdict: Verdict = { ...undecided(this.system, this.adviser?.threshold), faults, warnings, measured };
    const states = estimate?.fits ? possibleStates(solver, estimate, measured, reading.stepS) : [];
    if (estimate && states.length > 0) {
      verdict = this.judge(verdict, reading, estimate, states, options);
      const isDecaying = measured && measured.sigma + 2 * measured.sigmaError < 0;
      if (verdict.status === "stable" && moves && !isDecaying)
        verdict = { ...verdict, notAssessed: [...verdict.notAssessed, UNEXPLAINED] };
    } else {
      warnings.push(
        "State estimation failed: no phasor can be used, or no power flow of the study's network fits them. Check the " +
          "channels, that they are in p.u. and degrees, that the grid is in one piece, and the study's taps and shunts.",
      );
    }
    return { ...verdict, milliseconds: performance.now() - began };
  }

  private judge(
    base: Verdict,
    reading: Reading,
    estimate: Estimate,
    [first, ...rest]: readonly PossibleState[],
    options: DecideOptions,
  ): Verdict {
    const { previous, delayS = this.system.shedding.delayS } = options;
    const { solver, adviser } = this;
    const { margin, parameterSpread, maxLossMw = Infinity } = this.system.shedding;
    const { measured, faults } = base;
    const [warnings, gaps] = [[...base.warnings], this.modelGaps(reading, estimate)];
    const { departures } = estimate.scenario;
    if (departures)
      warnings.push("Loads and generators were estimated too, since the PMUs do not confirm the study's.");
    const { point, margins, model, modes: modesBefore } = first;
    const modelAsks = first.grows || (first.mayGrow && measured !== null && leastSigma(measured) > 0);
    const others = rest.map((it) => it.point);
    const { nothing } = model;
    const sigmaBefore = finiteOrNull(model.sigma(nothing));
    const isPoorlyDamped = !modelAsks && sigmaBefore !== null && sigmaBefore > DAMPED_SIGMA;
    const measurementAsks = measured !== null && leastSigma(measured) > (isPoorlyDamped ? 0 : DAMPED_SIGMA);
    const isAmbiguous = !modelAsks && [first, ...rest].some(({ mayGrow }) => mayGrow);
    const isTrusted = !reading.isStill || estimate.isExact;
    const isDoubtful = !isTrusted || faults.some(({ problem }) => problem === "inconsistent");
    const seen: Verdict = {
      ...base,
      sigmaBefore,
      sigmaAfter: sigmaBefore,
      modesBefore,
      modesAfter: modesBefore,
      estimate: { ...point.scenario, farmMw: point.farmMw, normalisedResidual: estimate.normalisedResidual },
      alternatives: others.map(({ scenario }) => scenario.linesOut),
      warnings,
      notAssessed: gaps,
    };

    const correction =
      measured && (modelAsks || measurementAsks) ? margins.correction(measured, reading.stepS) : undefined;
    const round = previous && previous.turbinesShed > 0 ? previous.round + 1 : 1;
    const extra = round > 1 && measurementAsks ? ESCALATION * 2 ** (round - 2) : 0;
    const allowedMw = maxLossMw * (1 - LOSS_RESERVE) - (previous?.totalLostMw ?? 0);
    const event = margins.emergency(others, Math.max(0, allowedMw), correction, extra);
    const isUnexplained = measurementAsks && !correction;
    const history = { round, totalLostMw: previous?.totalLostMw ?? 0 };
    if (!modelAsks && !isAmbiguous && !(measurementAsks && correction)) {
      if (isDoubtful) return { ...seen, provisional: sheddingOf(model, nothing) };
      if (isUnexplained) return { ...seen, ...history, status: "alarm", askedBy: "measurement" };
      if (rawDataDissent(solver, point)) {
        warnings.push("The vendors' raw tables show a growing mode that their fitted models lack.");
        return seen;
      }
      if (isPoorlyDamped) warnings.push(`The system is stable, but poorly damped: σ is ${amount(sigmaBefore, 2)} /s.`);
      if (parameterSpread > 0 && event.bounds(nothing)?.some(grows))
        warnings.push(
          "A plant that differs from the model by `parameterSpread` could oscillate. The PMUs show no growth.",
        );
      return { ...seen, ...history, round: round - 1, status: "stable", confident: true };
    }

    const whole = adviser && !isDoubtful ? completed(reading, estimate.phasors, estimate.scenario.turbines) : undefined;
    const mmd = adviser && whole ? adviser.mmd(whole) : null;
    const isFamiliar = adviser && whole && mmd !== null && mmd <= adviser.threshold;
    let proposal = nothing;
    const propose = (): Order => {
      proposal = adviser && whole ? adviser.propose(model, whole, DAMPED_SIGMA - margin) : nothing;
      return proposal;
    };
    const swing = measured && correction ? this.swingOf(reading, measured, correction, round > 1) : undefined;
    const { order, verdict, ...plan } = planOrder(
      event,
      { delayS, measured: swing },
      { propose: isFamiliar ? propose : undefined, isEstimateFirst: modelAsks || (measurementAsks && !isUnexplained) },
    );
    const shedding = sheddingOf(event, order);
    if (isAmbiguous && !measurementAsks)
      warnings.push(
        `The PMUs cannot tell this state from an unstable one${first.mayGrow ? "" : " with other lines out"}.`,
      );
    if (isDoubtful || (isAmbiguous && !measurementAsks)) return { ...seen, provisional: shedding };

    const isModelOff = (correction?.spread ?? 0) > Math.max(MAX_CORRECTION, 1.5 * parameterSpread);
    const isAlarm = isUnexplained || isModelOff || (!modelAsks && round === 1);
    if (measured && correction && measured.sigma + 4 * measured.sigmaError < DAMPED_SIGMA)
      warnings.push(
        `The measured oscillation decays, at σ = ${amount(measured.sigma, 2)} /s, although the model's grows.`,
      );
    if (plan.status === "incurable" && event.ownSigma(order) <= DAMPED_SIGMA - margin)
      warnings.push("The order cures the estimated state with its margin, but not every other that the PMUs allow.");
    if (shedding.turbinesShed > 0 && parameterSpread > 0) gaps.push(BEYOND_MARGIN);
    if (shedding.turbinesShed > 0) gaps.push(plan.deadline ? AFTER_FAULT : UNTIMED, AFTER_SHEDDING);
    if (tablesOnline(solver, point).length > 0) gaps.push(ON_FIT);
    // Growth beyond the model's, or an order that was not enough, shows that this plant is no random draw from the spread.
    const hasChance =
      parameterSpread > 0 && round === 1 && !correction?.spread && !isAlarm && plan.status !== "incurable";
    const agent = verdict ?? (mmd === null ? "not asked" : "unfamiliar");
    const allowed = event.sigma(order) - (shedding.sigmaAfter ?? Number.NaN);
    return {
      ...seen,
      ...plan,
      ...shedding,
      round,
      totalLostMw: history.totalLostMw + shedding.lostMw,
      status: isAlarm ? "alarm" : plan.status,
      confident: !isAlarm && plan.status === "cured",
      askedBy: !measurementAsks || isUnexplained ? "model" : modelAsks ? "both" : "measurement",
      correction: correction?.spread ?? null,
      margin: margin + (Number.isFinite(allowed) ? allowed : 0),
      failureChance: hasChance ? failureChance(event, order) : null,
      source: agent === "confirmed" ? "agent" : "search",
      agent,
      mmd,
      trimmed:
        verdict && verdict !== "unconfirmed" ? Math.max(0, event.turbinesShed(proposal) - shedding.turbinesShed) : 0,
      modesAfter: event.modes(order) ?? [],
    };
  }

  /** The size of the measured oscillation in the bus voltages, carried forward to the last frame. */
  private swingOf(reading: Reading, { sigma }: MeasuredMode, { mode }: Correction, isFollowUp: boolean): MeasuredSwing {
    const { nodeOf } = this.solver.circuit;
    const buses = [...nodeOf.keys()].filter((b) => reading.phasors[b] && nodeOf[b] !== GROUND);
    const rms = Math.sqrt(mean(tabulate(reading.frames, (t) => Math.exp(-2 * sigma * t * reading.stepS))));
    const voltages = buses.map((b) => [nodeOf[b], (reading.phasors[b]?.swing ?? 0) / rms] as const);
    return { mode, sigma, voltages, isFollowUp };
  }

  /** What the model and the measurement leave out. */
  private modelGaps(reading: Reading, { scenario: { compensation, turbines } }: Estimate): string[] {
    const key = Object.entries(compensation)
      .map(([line, share]) => `${line} ${share > 0}`)
      .join();
    const gaps = this.gaps.get(key) ?? notAssessed(this.system, [compensation]);
    this.gaps.set(key, gaps);
    const { farms, plants = [], machines } = this.system;
    const uncounted = plants.filter((_, p) => reading.units[p] === undefined).map(({ name }) => name);
    const assumed = farms.flatMap(({ name }, f) =>
      reading.turbines[f] === undefined ? `${turbines[f]} at ${name}` : [],
    );
    const isSparse =
      reading.phasors.filter((it, p) => !it && this.channels.phasors[p].isMetered).length > reading.phasors.length / 4;
    return [
      ...gaps,
      ...(assumed.length > 0 ? [`other turbines online than ${someOf(assumed)}`] : []),
      ...(uncounted.length > 0 ? [`other units online than the study's at ${listed(uncounted)}`] : []),
      ...(isSparse ? ["several lines out at once that no PMU measures and the catalogue does not list"] : []),
      ...(machines.models ? ["errors in the machines' data, and a damping margin for torsional and rotor modes"] : []),
    ];
  }

  private stillFaults({ isStill, phasors }: Reading, estimate: Estimate | undefined): ChannelFault[] {
    if (!isStill || estimate?.isExact) return [];
    return this.channels.phasors
      .filter((_, p) => phasors[p])
      .flatMap(({ magnitude, angle }) =>
        [magnitude, angle].map((channel) => ({ channel, problem: "frozen" as const })),
      );
  }
}
