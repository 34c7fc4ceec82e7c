import type { SearchModel } from "./model.js";

/** The `place` of its requirement. */
export const TRUST_REGION = "trust region";

/** The plans that differ from one in at most `changes` sites. `options` has its option at each of the master's sites. */
export interface TrustRegion {
  readonly options: readonly number[];
  readonly changes: number;
}

/** The model with one more requirement, which keeps its plans within the region. */
export function within(model: SearchModel, { options, changes }: TrustRegion): SearchModel {
  const row = model.requirements.length;
  const sites = model.sites.map((site) => {
    const cover = site.cost.map((_, o) => (o === options[site.index] ? 0 : -1 / changes));
    return { ...site, rows: [...site.rows, row], cover: [...site.cover, cover] };
  });
  const region = { kind: "thermal", place: TRUST_REGION, sites: [...sites.keys()], base: 2 } as const;
  return { ...model, sites, requirements: [...model.requirements, region] };
}
