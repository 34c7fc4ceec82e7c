import { amount, counted, listed, percent } from "../../core/text.js";
import { outageName } from "../../sso/lines.js";
import { DAMPED_SIGMA } from "../../sso/modes/mode.js";
import type { Decision, Shedding } from "../../sso/shedding/decision.js";
import type { Part } from "../document.js";
import { pace } from "./parts.js";

export const milliseconds = (seconds: number): string =>
  seconds < 2 ? `${amount(1000 * seconds)} ms` : `${amount(seconds, 1)} s`;

const sigmaText = (sigma: number | null): string =>
  sigma === null ? "no mode in the band" : `σ at ${amount(sigma, 2)} /s`;

export const orderText = ({ actions }: Pick<Shedding, "actions">): string =>
  listed(actions.map((it) => `${counted(it.turbines, it.isPlant ? "unit" : "turbine")} of ${it.farm} (bus ${it.bus})`));

const effect = (shedding: Shedding): string =>
  `${orderText(shedding)}, which loses ${amount(shedding.lostMw)} MW and leaves ${sigmaText(shedding.sigmaAfter)}`;

const measuredText = ({ measured }: Decision): string =>
  measured
    ? `the measured oscillation at ${amount(measured.fDqHz, 1)} Hz in dq ${pace(measured.sigma)} ` +
      `(σ = ${amount(measured.sigma, 2)} ± ${amount(measured.sigmaError, 2)} /s)`
    : "";

function riskText({ failureChance }: Decision): string {
  if (!failureChance) return "";
  const chance = failureChance < 0.001 ? "under 0.1%" : `about ${percent(failureChance, 1)}`;
  return ` The estimated chance that a plant within the parameter spread needs a second order is ${chance}.`;
}

function remedyText({ bypass, deadline, status }: Decision): string {
  const remedies = [
    ...(bypass
      ? [`bypass the series capacitor on ${listed(bypass.lines)}, which leaves ${sigmaText(bypass.sigmaAfter)}`]
      : []),
    ...(status === "late" && deadline?.latestS
      ? [`shed on the breaker's signal within ${milliseconds(deadline.latestS)}, from a table of orders`]
      : []),
  ];
  if (remedies.length > 0) return ` ${deadline?.inTime === false ? "Faster" : "Instead"}: ${remedies.join("; or ")}.`;
  return status === "late"
    ? " No faster action was found: limit the output or retune the controls before the outage."
    : "";
}

function alarmText(decision: Decision): string {
  const { actions, correction, sigmaBefore, sigmaAfter } = decision;
  const head = `Alarm: ${measuredText(decision)}.`;
  if (correction === null) {
    const order =
      actions.length > 0 ? `For its own mode it asks to shed ${orderText(decision)}` : "It can give no order";
    return `${head} The model does not show it: it has ${sigmaText(sigmaBefore)}. ${order}. Detection on a recording can name the source.`;
  }
  const isEnough = sigmaAfter === null || sigmaAfter + decision.margin <= DAMPED_SIGMA;
  const order = isEnough ? `it asks to shed ${orderText(decision)}` : "it finds no shedding that is enough";
  const best = !isEnough && actions.length > 0 ? `; the best is ${orderText(decision)}` : "";
  return `${head} The model has ${sigmaText(sigmaBefore)}. Corrected to the measurement, ${order}${best}.${remedyText(decision)}`;
}

export function decisionAnswer(decision: Decision): string {
  const { status, actions, maxLossMw, provisional, sigmaBefore, deadline, askedBy } = decision;
  if (status === "alarm") return alarmText(decision);
  if (status === "stable") return `No order: the system is stable, with ${sigmaText(sigmaBefore)}.`;
  if (status === "cured") {
    const who = {
      model: "The model alone asks for it: the PMUs show no growing oscillation.",
      measurement: "The measurement asks for it: the oscillation persists.",
      both: "The model and the measurement both ask for it.",
    }[askedBy ?? "model"];
    return `Shed ${effect(decision)} in the model. ${who}${riskText(decision)}`;
  }
  if (status === "late" && deadline) {
    const limit =
      deadline.latestS > 0
        ? `is safe only within ${milliseconds(deadline.latestS)} of the trip`
        : "may set off protection however soon it comes";
    return `Too late: shedding ${orderText(decision)} would damp the oscillation, but ${limit}, and takes ${milliseconds(deadline.delayS)}.${remedyText(decision)}`;
  }
  if (status === "incurable") {
    const within = maxLossMw === null ? "" : ` within ${amount(maxLossMw)} MW`;
    const best =
      actions.length > 0 ? `The best that was found sheds ${effect(decision)}.` : "None that was tried helps.";
    return `No order${within} is confirmed to cure the oscillation. ${best}${remedyText(decision)}`;
  }
  if (decision.estimate && !provisional)
    return "No order: the vendors' raw tables show a growing mode that their fitted models lack, so none can be sized.";
  const seen = decision.measured && decision.measured.sigma > DAMPED_SIGMA ? ` Yet ${measuredText(decision)}.` : "";
  const hint = provisional?.actions.length ? ` The usable channels point to shedding ${effect(provisional)}.` : "";
  return `No order: the measurement does not establish the grid's state.${seen}${hint}`;
}

/** The evidence, the deadline, and where the order came from. */
export function pathText(decision: Decision): Part[] {
  const { agent, mmd, mmdThreshold, trimmed, margin, deadline, correction, alternatives, round, source } = decision;
  if (source === "none") return [];
  const gate = `MMD ${amount(mmd ?? 0, 3)} against a threshold of ${amount(mmdThreshold ?? 0, 3)}`;
  const cut = trimmed > 0 ? `, less ${counted(trimmed, "turbine")}` : "";
  const path = {
    confirmed: `The event is familiar (${gate}). The order is the agent's proposal${cut}, fitted to the margin, and search found none smaller.`,
    bettered: `The event is familiar (${gate}), but search found a better order than the agent's.`,
    unconfirmed: `The event is familiar (${gate}), but the agent's order failed the check, so search decided.`,
    unfamiliar: `The event is unlike the agent's training (${gate}), so search decided.`,
    "not asked": "With no agent, search decided.",
  }[agent];
  const texts = [
    decision.measured && decision.status !== "alarm" && `In the frames, ${measuredText(decision)}.`,
    correction &&
      `That is faster than in the model, as if the plants' parameters were off by ${percent(correction, 0)}. The order allows for it.`,
    round > 1 && `This is order ${round} of the event. Together they lose ${amount(decision.totalLostMw)} MW.`,
    deadline &&
      `${deadline.protectionS === null ? "" : `With no order, protection operates about ${milliseconds(deadline.protectionS)} after the trip. `}` +
        `With every margin, the order must act within ${milliseconds(deadline.latestS)}, and it takes ${milliseconds(deadline.delayS)}.`,
    alternatives.length > 0 &&
      `The PMUs also fit ${alternatives.map(outageName).join("; ")}. The order is checked for each.`,
    `${path} The mode solver had to show σ at ${amount(DAMPED_SIGMA - margin, 2)} /s or below, for errors in the parameters and the ` +
      `estimated state. The decision took ${amount(decision.milliseconds, 1)} ms.`,
  ];
  return texts.flatMap((text): Part[] => (text ? [{ kind: "text", text }] : []));
}
