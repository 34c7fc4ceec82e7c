import { expect, test } from "vitest";
import { stringify } from "yaml";
import { smallProfiles, smallStudy } from "../../../test/support/grid.js";
import { fuzz } from "../../../test/support/mutate.js";
import { withFiles } from "../files.js";
import { readGridStudy } from "./study.js";

const PROFILES = smallProfiles().split("\n").slice(0, 49).join("\n");
const stations = [{ bus: "far", transformers: { mva: 20, units: 2, lvKv: 10, ukPercent: 10, loadLossKw: 100 } }];
const STUDY = stringify(smallStudy("/", { stations, renewables: [{ bus: "far", profile: "sun", mw: 3 }] }));

const read = (study, profiles = PROFILES) => {
  const files = Object.entries({ "/study.yaml": study, "/profiles.csv": profiles });
  return withFiles(new Map(files.map(([name, text]) => [name, Buffer.from(text)])), () => readGridStudy("/study.yaml"));
};

test("a column in kW is not multiplied by `mw`", async () => {
  await expect(read(STUDY, PROFILES.replace("evening", "evening (kW)"))).rejects.toThrow(/a power already/);
});

test("shapes may be percentages", async () => {
  const percent = PROFILES.replace(/(?<=,)[\d.]+/g, (share) => `${Math.round(100 * share)}%`);
  expect((await read(STUDY, percent)).study.series).toEqual((await read(STUDY)).study.series);
});

test("prices by the hour need the site's clock", async () => {
  await expect(read(STUDY, PROFILES.replaceAll(":00,", ":00Z,"))).rejects.toThrow(/in UTC.*`timeZone`/);
});

test("a damaged study or table of profiles is read with finite numbers or refused", async () => {
  const numbers = ({ study: { series, stations, pricePerMwh } }) => ({ series, stations, pricePerMwh });
  const study = await fuzz(STUDY, async (damaged) => numbers(await read(damaged)), { runs: 40 });
  const table = await fuzz(PROFILES, async (damaged) => numbers(await read(STUDY, damaged)), { runs: 20 });
  expect(Math.min(study.read, table.read)).toBeGreaterThan(0);
});
