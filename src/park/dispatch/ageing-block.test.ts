import { expect, test } from "vitest";
import { series, smallSite, smallStudy } from "../../../test/support/park.js";
import { steadyGradientK, steadyOilRiseK } from "../../equipment/thermal.js";
import { sum } from "../../numerics/vectors.js";
import { candidatesOf, ratingOf } from "../candidates.js";
import { Simulator } from "../simulator.js";
import { ageingModelOf } from "./ageing-block.js";

test.each(["distribution", "ONAN", "dry"])("the slopes of ageing match finite differences (%s)", (cooling) => {
  const run = (at = -1, extraKw = 0) => {
    const load = series(96, (t) => 90 + 30 * Math.sin(t / 9) + (t === at ? extraKw : 0));
    const keys = { stepMinutes: 15, series: { load }, candidates: [{ kva: 100, cooling }] };
    const [site, { study }] = [smallSite(keys), smallStudy(keys)];
    return new Simulator(site, ratingOf(candidatesOf(study, site)[0], study.limits)).run({ decide() {} });
  };
  const base = run();
  const { perOilK, perGradientK } = ageingModelOf(base);
  for (const t of [0, 8, 14, 60, 95]) {
    const raised = run(t, 0.01);
    const rise = (target) =>
      target(base.rating.design, raised.trace.loading[t]) - target(base.rating.design, base.trace.loading[t]);
    const predicted = perOilK[t] * rise(steadyOilRiseK) + perGradientK[t] * rise(steadyGradientK);
    expect(predicted / (sum(raised.trace.ageingRate) - sum(base.trace.ageingRate))).toBeCloseTo(1, 1);
  }
});
