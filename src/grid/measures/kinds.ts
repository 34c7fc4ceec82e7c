import type { Network } from "../../network/model.js";
import type { GridStudy } from "../study.js";
import { curtailment } from "./curtailment.js";
import { line } from "./line.js";
import type { Diagnosis, MeasureKind, Schedule } from "./measure.js";
import { openPoint } from "./open-point.js";
import { reactive } from "./reactive.js";
import { storage } from "./storage.js";
import { tap } from "./tap.js";
import { transformer } from "./transformer.js";

/** In the order in which they are applied and dispatched: taps act on new units, and Mvar follow curtailed output. */
const KINDS = { transformer, line, tap, openPoint, storage, curtailment, reactive };

type Kinds = typeof KINDS;

export type Measure = ReturnType<Kinds[keyof Kinds]["candidates"]>[number];

/** A measure as a result describes it. */
export type Described = { [K in keyof Kinds]: { readonly kind: K } & ReturnType<Kinds[K]["describe"]> }[keyof Kinds];

/** The measures that are built or set. Standing measures, such as curtailment, appear only in its schedules. */
export type Plan = readonly Measure[];

export interface Operated extends Schedule {
  readonly measure: Measure;
}

export const KIND_NAMES = Object.keys(KINDS) as readonly (keyof Kinds)[];

export function kindOf({ kind }: Pick<Measure, "kind">): MeasureKind<Measure> {
  return KINDS[kind] as MeasureKind<Measure>;
}

const slots = new WeakMap<Measure, string>();

/** The same for measures that exclude each other. */
export function slotOf(measure: Measure): string {
  let slot = slots.get(measure);
  if (slot === undefined) {
    slot = `${measure.kind} ${measure.site}`;
    slots.set(measure, slot);
  }
  return slot;
}

export function planKey(plan: Plan): string {
  return plan
    .map(({ id }) => id)
    .sort()
    .join("\n");
}

export function inRegistryOrder<T extends Pick<Measure, "kind">>(measures: readonly T[]): T[] {
  return measures.toSorted((a, b) => KIND_NAMES.indexOf(a.kind) - KIND_NAMES.indexOf(b.kind));
}

/** Copied, since V8 gives each literal that begins with a spread a hidden class of its own, which slows every read. */
export function candidatesOf(kind: Measure["kind"], study: GridStudy, diagnosis: Diagnosis): Measure[] {
  return kindOf({ kind })
    .candidates(study, diagnosis)
    .map((it) => Object.assign({}, it));
}

/** Every candidate of every kind. */
export function offerOf(study: GridStudy, diagnosis: Diagnosis): Measure[] {
  return KIND_NAMES.flatMap((kind) => candidatesOf(kind, study, diagnosis));
}

/** The network of a study's load case with a plan's measures. */
export function reinforced({ network, loadCase, unprofiledGenerators }: GridStudy, plan: Plan): Network {
  const off = new Set(loadCase === "high-load" ? unprofiledGenerators : []);
  const generators = network.generators.map((it) => (off.has(it.id) ? { ...it, inService: false } : it));
  const draft = { branches: [...network.branches], switches: [...network.switches] };
  for (const measure of inRegistryOrder(plan)) kindOf(measure).network?.apply(measure, draft);
  return { ...network, ...draft, generators };
}
