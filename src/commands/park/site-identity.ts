import { createHash } from "node:crypto";
import { dirname, relative } from "node:path";
import { InputError } from "../../core/errors.js";
import { amount, listed, quoted } from "../../core/text.js";
import type { ControlState } from "../../formats/park/control-state.js";
import type { StudiedSite } from "../../park/learning/learner.js";
import { resourcesOf } from "../../park/resources/kinds.js";
import type { StudyRequest } from "./site.js";

type SiteIdentity = Pick<ControlState, "stepMinutes" | "resources" | "name" | "ratings" | "source" | "loadDigest">;

/** The study's file, or the load's file of a study object, as seen from the state. Moving both together keeps it. */
function sourceOf({ study, state = "" }: StudyRequest & { readonly state?: string }): string | undefined {
  const file: unknown = typeof study === "object" ? Reflect.get(Object(study.series?.load), "file") : study;
  return typeof file === "string" ? relative(dirname(state), file) : undefined;
}

/** What tells one site's state from another's. */
export function identityOf({ study, site }: StudiedSite, request: Parameters<typeof sourceOf>[0]): SiteIdentity {
  // The range of a deferrable load follows from its data, which may be updated.
  const ratings = resourcesOf(site).flatMap(({ name, deferrable, leastKw, mostKw }) =>
    deferrable ? [] : `${name} at ${amount(Math.max(-leastKw, mostKw(0)), 1)} kW`,
  );
  const resources = site.resources.map(({ name }) => name).sort();
  return {
    stepMinutes: site.timeline.stepMinutes,
    resources,
    name: study.name,
    ratings: ratings.sort(),
    source: sourceOf(request),
    loadDigest: createHash("sha256").update(study.series.load).digest("hex").slice(0, 16),
  };
}

/** Throws if the `saved` state is that of another site. */
export function checkSameSite(saved: SiteIdentity, own: SiteIdentity, file: string): void {
  const descriptions: ((site: SiteIdentity) => string | undefined)[] = [
    ({ resources, stepMinutes }) => `${listed(resources) || "no resources"} in steps of ${stepMinutes} minutes`,
    ({ name }) => name && `the name ${quoted(name)}`,
    ({ ratings }) => ratings && listed(ratings),
  ];
  for (const describe of descriptions) {
    const [theirs, ours] = [saved, own].map(describe);
    if (!theirs || !ours || theirs === ours) continue;
    const problem = `This state is that of a site with ${theirs}, and the study has ${ours}.`;
    throw new InputError(problem, "Use that site's study, or start with a new state.", { file });
  }
  // Without names, the study may move or its load may be updated, but both at once make it another site's.
  if (
    (saved.name && own.name) ||
    !saved.loadDigest ||
    saved.loadDigest === own.loadDigest ||
    (saved.source && saved.source === own.source)
  )
    return;
  throw new InputError(
    `This state is that of a study with another load${saved.source ? `, in ${quoted(saved.source)}` : ""}.`,
    "Use that study, or start with a new state. If it is the same site, give both studies the same `name` and start once with the old one.",
    { file },
  );
}
