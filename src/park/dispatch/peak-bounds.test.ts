import { expect, test } from "vitest";
import { series, smallSite } from "../../../test/support/park.js";
import { isBeyondReach } from "./peak-bounds.js";

test("a load is beyond reach once the resources lack the power or the energy to hold the limit", () => {
  const battery = { energyKwh: 60, powerKw: 30, minSoc: 0, maxSoc: 1, chargeEfficiency: 1, dischargeEfficiency: 1 };
  const isBeyond = (peakKw, hours) => {
    const load = series(48, (t) => (t >= 20 && t < 20 + hours ? peakKw : 50));
    const site = smallSite({ series: { load }, storage: [battery], generators: [{ maxKw: 10, costPerKwh: 2 }] });
    return isBeyondReach(site, { kva: 100, peakLoading: 1 });
  };
  // For an hour, 100 + 10 + 30 kW can be served. For four, the battery gives 15 kW.
  expect([isBeyond(140, 1), isBeyond(140.5, 1), isBeyond(125, 4), isBeyond(125.5, 4)]).toEqual([
    false,
    true,
    false,
    true,
  ]);
});
