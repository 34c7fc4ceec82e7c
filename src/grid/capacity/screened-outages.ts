import { inBatches } from "../../core/batches.js";
import { allOutagesOf } from "../../network/contingency.js";
import { ConnectionEffects } from "./connection-effects.js";
import { applyOutage, type Candidate, hasLostSlack } from "./contingencies.js";
import type { Pace } from "./firm.js";
import { probeSizes } from "./intact.js";
import { type OperatingCase, OperatingStates, stepsIn } from "./operating-states.js";
import type { CapacityOptions } from "./options.js";
import { OutageScreen } from "./outage-screen.js";
import { CapacitySearch } from "./search.js";

/** Screening an outage costs as much as solving it for this many connections. */
const MIN_SCREENED = 8;
/** The connections whose effects are held at once take no more than this. */
const BATCH_BYTES = 256 * 2 ** 20;

/** Whether the outages of a case are screened for so many connections, and not solved with each. */
export function isScreened(base: OperatingCase, connections: number, options: CapacityOptions): boolean {
  const { screenOutages = false, restore, regulate, maxAngleDeg } = options;
  if (restore || regulate || maxAngleDeg !== undefined || stepsIn(base) > 1) return false;
  return screenOutages && connections >= MIN_SCREENED;
}

/** `applyOutages` for a single state, with an AC solution only where `OutageScreen` cannot rule a violation out. */
export async function applyScreenedOutages(
  base: OperatingCase,
  candidates: readonly Candidate[],
  options: CapacityOptions,
  pace: Pace,
): Promise<string[]> {
  const solvedIntact = (): Promise<OperatingStates> => new OperatingStates(base, options, "emergency").solveBase(pace);
  const states = await solvedIntact();
  const solveOutage = states.prepareOutages();
  const [outages, probes] = [allOutagesOf(base.network), probeSizes(base.network)];
  const open = candidates.filter(({ firm }) => firm.mw > 0);
  const batches = inBatches(open, Math.ceil(BATCH_BYTES / ConnectionEffects.bytesEach(states)));
  const unsolved = new Set<string>();
  for (const batch of batches.length > 0 ? batches : [[]]) {
    const effects = new ConnectionEffects(
      await solvedIntact(),
      batch.map(({ connection }) => connection),
    );
    const screen = new OutageScreen(states, effects, probes);
    /** The sizes that `effects` belong to. */
    const sizesMw = new Float64Array(batch.length);
    for (const outage of outages) {
      for (let n = 0; n < batch.length; n++) {
        const { mw } = batch[n].firm;
        if (mw === sizesMw[n]) continue;
        sizesMw[n] = mw;
        if (mw > 0) effects.measure(n, mw);
        await pace(0);
      }
      await solveOutage(outage);
      const isCritical = states.isSolved(0) && sizesMw.some(Boolean) ? screen.critical(outage, sizesMw) : undefined;
      const critical = batch.filter(
        ({ connection, firm }, n) =>
          isCritical?.[n] !== 0 ||
          // Sensitivities say nothing of the distance to voltage collapse.
          firm.binding?.kind === "convergence" ||
          states.flow.supplyOf(connection.bus) === "island",
      );
      const topology = { search: new CapacitySearch(states), lostSlack: hasLostSlack(states.flow) };
      if (!(await applyOutage(outage, [topology], critical, options, pace))) unsolved.add(outage.id);
      await pace(1 / Math.max(1, batches.length));
    }
  }
  return [...unsolved];
}
