import { resolve } from "node:path";
import type { z } from "zod";
import { type Context, inlineContext } from "../../core/context.js";
import { InputError } from "../../core/errors.js";
import { amount, listed } from "../../core/text.js";
import { withFiles } from "../../formats/files.js";
import { encodeModel } from "../../formats/model-file.js";
import { entryLine, parseState, stateText } from "../../formats/park/control-state.js";
import { policyModel } from "../../formats/park/policy.js";
import type { LoadedPark } from "../../formats/park/study.js";
import { loadHighs } from "../../numerics/lp-solver.js";
import { type Candidate, candidatesOf, ratingOf } from "../../park/candidates.js";
import { DispatchSolver } from "../../park/dispatch/solver.js";
import type { StudiedSite } from "../../park/learning/learner.js";
import { checkFlexes, learnFor } from "../../park/learning/train.js";
import { LiveRun } from "../../park/live/live-run.js";
import type { Measurement, Orders } from "../../park/live/measurement.js";
import { AppendFile } from "../../runtime/append-file.js";
import { UnwritableError } from "../../runtime/disk.js";
import { discard, lockFolder } from "../../runtime/folder-lock.js";
import type { Invocation } from "../command.js";
import type { controlOptions } from "./control-options.js";
import { checkedMeasurement, clockOf } from "./live-setup.js";
import { loadPolicy } from "./run-job.js";
import { withParkSite } from "./site.js";
import { checkSameSite, identityOf } from "./site-identity.js";

/** A controller that runs a real site, one measurement at a time. */
export interface LiveControl {
  readonly stepMinutes: number;
  /** The start of the step that is decided next, in local time; null before the first measurement. */
  readonly time: string | null;
  /** What the user should know of the study and the policy. */
  readonly warnings: readonly string[];
  /** Decides a step and saves the state. A measurement that is refused throws `InputError` and changes nothing. */
  step(measurement: Measurement): Orders;
  /** Frees the solver and the state file. */
  close(): void;
}

export type ControlRequest = z.output<typeof controlOptions> &
  Pick<Invocation, "spell"> &
  Partial<Pick<Context, "progress">>;

function onlyCandidate(
  { study, site }: StudiedSite,
  { kva, spell = (key) => `\`${key}\`` }: ControlRequest,
): Candidate {
  const candidates = candidatesOf(study, site, kva === undefined ? undefined : [kva]);
  const sizes = [...new Set(candidates.map((candidate) => candidate.kva))];
  if (sizes.length === 1) return candidates[0];
  const problem = `The study has transformers of ${listed(sizes.map((size) => amount(size)))} kVA.`;
  throw new InputError(problem, `Give the installed one with ${spell("kva")}.`);
}

/** A policy for the installed transformer, learned as `park train` does by default, as a model file in base64. */
async function trainedPolicy(own: StudiedSite, loaded: LoadedPark, request: ControlRequest): Promise<string> {
  checkFlexes(own.site);
  const candidate = onlyCandidate(own, request);
  const expansion = await loaded.expansion?.();
  const context = inlineContext({ seed: request.seed, progress: request.progress });
  const learned = await learnFor(
    context,
    own.study,
    own.site,
    [candidate],
    expansion,
    expansion ? {} : { method: "scratch" },
  );
  return Buffer.from(encodeModel(policyModel(learned, candidate))).toString("base64");
}

/** Opens a controller, and rebuilds it from its state file if there is one. The caller keeps other writers away. */
export function openControl(request: ControlRequest): Promise<LiveControl> {
  return withParkSite(request, async (own, loaded) => {
    const { controller, state, model, spell = (key) => `\`${key}\`` } = request;
    if (model !== undefined && controller !== "dtrl")
      throw new InputError(`\`${controller}\` uses no policy.`, `Leave out ${spell("model")}.`);
    const { stepMinutes } = own.site.timeline;
    const clock = await clockOf(stepMinutes, request.timeZone ?? loaded.timeZone);
    const file = state === undefined ? undefined : new AppendFile(state);
    const text = file?.read() ?? "";
    const saved = file && text.trim() ? parseState(text, file.file) : undefined;
    const site = identityOf(own, request);
    if (file && saved) checkSameSite(saved, site, file.file);

    const trains = controller === "dtrl" && model === undefined;
    const embedded = saved?.policy ?? (trains ? await trainedPolicy(own, loaded, request) : undefined);
    const policyFile = model ?? resolve(`${state ?? "state"}#policy`);
    const held = new Map(trains ? [[policyFile, Buffer.from(embedded ?? "", "base64")]] : []);
    const read = (): ReturnType<typeof loadPolicy> => loadPolicy(own, { model: policyFile, kva: request.kva });
    const learned = controller === "dtrl" ? await (trains ? withFiles(held, read) : read()) : undefined;
    const rating = ratingOf(learned?.candidate ?? onlyCandidate(own, request), own.study.limits);
    const solver = controller === "mpc" ? new DispatchSolver(await loadHighs()) : undefined;
    const setup = { ...own, controller, rating, solver, policy: learned?.policy, localMinute: clock.localMinute };
    const run = new LiveRun(setup, clock.timelineFrom, saved);

    let written = { entries: run.entries, count: 0 };
    const rewrite = (): void => {
      file?.replace(stateText({ ...site, policy: embedded, isRenewed: run.isRenewed, entries: run.entries }));
      written = { entries: run.entries, count: run.entries.length };
    };
    const save = (): void => {
      if (written.entries !== run.entries) return void rewrite();
      const added = run.entries.slice(written.count);
      written.count = run.entries.length;
      file?.append(added.map(entryLine).join(""));
    };
    rewrite();
    return {
      stepMinutes,
      get time() {
        return run.time;
      },
      warnings: [...loaded.warnings, ...(learned?.warnings ?? [])],
      step(measurement) {
        const orders = run.step(checkedMeasurement(measurement));
        try {
          save();
          return orders;
        } catch (error) {
          // The site needs its orders more than the state needs saving.
          if (!(error instanceof UnwritableError)) throw error;
          return { ...orders, warnings: [...(orders.warnings ?? []), `The state is not saved (${error.code}).`] };
        }
      },
      close: () => solver?.dispose(),
    };
  });
}

/** The same, holding a lock beside the state file until it is closed. */
export async function openLockedControl(request: ControlRequest): Promise<LiveControl> {
  const { state } = request;
  if (state === undefined) return openControl(request);
  const onNotice = (_notice: string, pid: number): never => {
    throw new InputError(`Process ${pid} is running from this state.`, "Stop it, or name another file.", {
      file: state,
    });
  };
  const lock = await lockFolder(`${state}.lock`, { onNotice });
  const release = (): void => {
    lock.release();
    discard(`${state}.lock`);
  };
  const control = await openControl(request).catch((error: unknown) => {
    release();
    throw error;
  });
  const { close } = control;
  return Object.assign(control, {
    close(): void {
      close();
      release();
    },
  });
}
