import { lineIndex } from "../lines.js";
import type { System } from "../system.js";
import { type Fit, redundancyOf } from "./fit.js";

// Which of the branches without a PMU are open. Each candidate is first scored by one power flow, on the Jacobian of the
// best fit so far, and only the promising ones are fitted. Scores are −2 log-likelihood.

/** The prior cost of each outage. One of the study's catalogue counts once, however many lines it has. */
const OUTAGE_COST = 8;
/** A topology that scores within this of the best cannot be ruled out. */
const AMBIGUOUS = 10;
const MAX_ROUNDS = 4;
/** A fit is good when its sum of squares is within this multiple of the expected one. */
const GOOD_FIT = 3;
const MAX_FITS = 24;

const keyOf = (lines: readonly string[]): string => [...lines].sort().join();

/** The fits that the phasors cannot tell apart, most likely first. `unmetered` lines may be open besides `known`. */
export function plausibleTopologies(
  { network, catalogue }: System,
  known: readonly string[],
  unmetered: readonly string[],
  fitOf: (linesOut: readonly string[], near?: Fit) => Fit | undefined,
): Fit[] {
  const first = fitOf(known);
  if (unmetered.length === 0) return first ? [first] : [];
  const isUnmetered = new Set(unmetered);
  const unseen = (lines: readonly string[]): string[] => lines.filter((id) => isUnmetered.has(id));
  const listed = (catalogue?.outages ?? [])
    .map((lines) => lines.map((name) => network.branches[lineIndex(network, name)].id))
    .filter((lines) => lines.every((id) => isUnmetered.has(id) || known.includes(id)))
    .map(unseen);
  const listedKeys = new Set(listed.map(keyOf));
  const scoreOf = (fit: Fit, lines: readonly string[], squares: number): number => {
    const redundancy = redundancyOf(fit);
    // Past the expected sum of squares, the scale of the errors is taken as unknown too.
    const likelihood = squares <= redundancy ? squares : redundancy * (1 + Math.log(squares / redundancy));
    return likelihood + OUTAGE_COST * (lines.length > 1 && listedKeys.has(keyOf(lines)) ? 1 : lines.length);
  };
  const fits: { fit: Fit; score: number }[] = [];
  const tried = new Set<string>();
  let unfitted: typeof fits = [];
  const keep = (lines: readonly string[], fit: Fit | undefined): void => {
    tried.add(keyOf(lines));
    if (fit) fits.push({ fit, score: scoreOf(fit, lines, fit.squares) });
    fits.sort((a, b) => a.score - b.score);
  };
  keep([], first);
  if (!first) for (const lines of listed) keep(lines, fitOf([...known, ...lines]));

  for (let round = 0, from: Fit | undefined; round < MAX_ROUNDS && fits.length > 0 && fits[0].fit !== from; round++) {
    const [{ fit, score }] = fits;
    from = fit;
    const open = unseen(fit.linesOut);
    const bases = [open, ...open.map((_, k) => open.toSpliced(k, 1))];
    const extended = bases.flatMap((base) => unmetered.filter((id) => !base.includes(id)).map((id) => [...base, id]));
    const candidates = new Map([...listed, ...bases, ...extended].map((lines) => [keyOf(lines), lines]));
    const ranked = [...candidates]
      .filter(([key]) => !tried.has(key))
      .map(([, lines]) => ({ lines, expected: scoreOf(fit, lines, fit.squaresWith([...known, ...lines])) }))
      .filter(({ lines, expected }) => expected < Infinity || listedKeys.has(keyOf(lines)))
      .sort((a, b) => a.expected - b.expected || 0);
    // A poor fit's Jacobian ranks badly, so until a good one is found the catalogue and the leading candidates are all fitted.
    const isPoor = (): boolean => fits[0].fit.squares > GOOD_FIT * redundancyOf(fits[0].fit);
    const isListed = ({ lines }: (typeof ranked)[number]): boolean => listedKeys.has(keyOf(lines));
    const isRough = isPoor() || fit.freedoms.length > 0;
    const queue = [...ranked.slice(0, 2), ...ranked.slice(2).filter(isListed), ...ranked.slice(2, MAX_FITS)];
    for (const candidate of queue) {
      const { lines, expected } = candidate;
      const isNear = expected < Math.min(score, fits[0].score) + 1.5 * AMBIGUOUS;
      const isWanted = isNear || isPoor() || (isRough && isListed(candidate));
      if (isWanted && !tried.has(keyOf(lines))) keep(lines, fitOf([...known, ...lines], fits[0].fit));
    }
    // Few PMUs may leave more candidates than are fitted. The rest cannot be ruled out either, and keep this fit's powers.
    unfitted = ranked
      .filter(({ lines }) => !tried.has(keyOf(lines)))
      .map(({ lines, expected }) => ({ fit: { ...fit, linesOut: [...known, ...lines] }, score: expected }));
  }
  return [...fits, ...unfitted].filter(({ score }) => score <= fits[0].score + AMBIGUOUS).map(({ fit }) => fit);
}
