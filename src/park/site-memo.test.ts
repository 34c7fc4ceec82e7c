import { expect, test } from "vitest";
import { busySite, smallSite, smallStudy } from "../../test/support/park.js";
import { candidatesOf, ratingOf } from "./candidates.js";
import { withLoad } from "./site.js";
import { memoOf } from "./site-memo.js";
import { operateTask } from "./tasks.js";

test("a run gives the same schedule with a filled memo as with an empty one, and another site does not get it", async () => {
  const { series, storage, tariff } = busySite(9);
  // Four charges on different hours give the value function its largest tables.
  const demand = ["00:00-24:00", "07:00-14:00", "12:00-20:00", "16:00-22:00"].map((hours) => ({ hours, price: 9 }));
  const keys = { series, storage, tariff: { ...tariff, demand }, candidates: [{ kva: 250 }] };
  const [site, { study }] = [smallSite(keys), smallStudy(keys)];
  const rating = ratingOf(candidatesOf(study, site)[0], study.limits);
  for (const controller of ["rule", "mpc"]) {
    const first = await operateTask.run({ site, rating, controller });
    expect((await operateTask.run({ site: structuredClone(site), rating, controller })).trace).toEqual(first.trace);
  }
  const { forecasts } = memoOf(structuredClone(site));
  expect(forecasts).toHaveLength(9 * 24);
  // It keeps no more memory alive than its numbers take.
  expect(forecasts.every((kw) => kw.buffer.byteLength === kw.byteLength)).toBe(true);
  expect(memoOf(withLoad(site, (kw) => kw + 1e-9)).forecasts).toBeUndefined();
});
