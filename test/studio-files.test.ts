import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { chromiumPath } from "./support/browser.js";
import { substationTree } from "./support/cgmes.js";
import { exampleText, meterCsv, parkFiles, serve } from "./support/server.js";
import { studioInChromium } from "./support/studio.js";

const FLAG = /(^|[\s`(])--[a-z]/;

/** 0.5 s of a 60 Hz current with a growing 23 Hz component, at 1,200 Hz. */
const SAMPLES = Array.from({ length: 600 }, (_, i) => {
  const t = i / 1200;
  return [t, Math.round(9000 * Math.sin(120 * Math.PI * t) + 300 * Math.exp(4 * t) * Math.sin(46 * Math.PI * t))];
});
const STAMP = "01/02/2024,10:00:00.000000";
const COMTRADE = {
  "event.dat": SAMPLES.map(([t, value], i) => `${i + 1},${Math.round(1e6 * t)},${value}`).join("\n"),
  "event.cfg": `Site,Relay,1999\n1,1A,0D\n1,IA,A,,A,0.1,0,0,-32767,32767,1,1,P\n60\n1\n1200,600\n${STAMP}\n${STAMP}\nASCII\n1\n`,
};

const SCHEDULE = Array(12).fill(Array.from({ length: 24 }, (_, hour) => Number(hour >= 8 && hour < 18)));
const RATE = JSON.stringify({
  name: "Day and night",
  energyratestructure: [[{ rate: 0.1 }], [{ rate: 0.3 }]],
  energyweekdayschedule: SCHEDULE,
  energyweekendschedule: SCHEDULE,
});
const SESSIONS = `Start,End,Energy (kWh)
2024-03-04 18:00,2024-03-05 05:00,120
2024-03-04 19:10,2024-03-05 06:00,90
2024-03-05 01:00,2024-03-05 07:30,40
`;

test("files are recognised by what they hold, whatever their names", async () => {
  const api = await serve();
  const intervals = meterCsv("start,end,kwh").replace(/^(\d[^,]+),/gm, (_, start) => {
    const end = new Date(Date.parse(`${start}Z`) + 3.6e6).toISOString().slice(0, 16);
    return `${start},${end},`;
  });
  const files = {
    ...COMTRADE,
    "a.csv": SESSIONS,
    "transactions.csv": intervals,
    "evse.csv": meterCsv(),
    "b.csv": `time_s,ia\n${SAMPLES.join("\n")}`,
    "serial.csv": `date,kw\n${Array.from({ length: 96 }, (_, i) => `${45000 + i / 96},5`).join("\n")}`,
    "scan.csv": `f_hz,re,im\n${SAMPLES.map(([f, y]) => [1 + f, y, y]).join("\n")}`,
    "c.csv": exampleText("networks/town-requests.csv"),
    "d.json": RATE,
    "e.yaml": exampleText("networks/town.yaml"),
    "f.yaml": exampleText("sso/scenario.yaml"),
    "model_EQ_BD.zip": zipSync({}),
    "model.zip": zipSync({}),
  };
  const { "serial.csv": serial, ...roles } = await api.ok("GET", `studies/${await api.study("park", files)}/roles`);
  expect(["meter", "table"]).toContain(serial);
  expect(roles).toEqual({
    ...{ "event.cfg": "recording", "a.csv": "sessions", "transactions.csv": "meter", "b.csv": "recording" },
    ...{ "c.csv": "requests", "d.json": "rate", "e.yaml": "network", "model.zip": "network", "scan.csv": "table" },
    "evse.csv": "meter",
  });
  for (const path of ["service", "schemas/park", "schemas/grid", "schemas/sso"])
    expect(JSON.stringify(await api.ok("GET", path))).not.toMatch(FLAG);
});

describe.skipIf(!chromiumPath)("files that lead the studio", () => {
  const open = studioInChromium();
  const studyOf = async ({ api, page }) =>
    parse(String(await api.ok("GET", `studies/${/studies\/(\w+)/.exec(page.url())[1]}/files/study.yaml`)));

  test("a bare network is drawn and answers N-1, and short circuit asks only for what it lacks", async () => {
    const { page, link, see, upload, ask, result } = await open();
    await upload("park", { "town.yaml": exampleText("networks/town.yaml").replace("mva: 8000, ", "") });
    await page.locator(".network svg").waitFor();
    await page.getByLabel("Find the hosting capacity", { exact: true }).waitFor();
    expect(await page.locator("main").innerText()).not.toContain("is missing");
    await page.getByLabel("Check N-1").check();
    await page.getByLabel("Restore").check();
    expect(await ask()).toMatch(/single outages/);
    expect(await page.locator("main").innerText()).not.toMatch(FLAG);

    await link("Back to the file").click();
    await page.getByLabel("Find short-circuit currents").check();
    await see("with “Feeder MVA”");
    expect(await page.getByRole("region", { name: "Run" }).getByRole("textbox").count()).toBe(1);
    await page.getByLabel("Feeder MVA").fill("8000");
    await ask();
    // A feeder of 8,000 MVA gives at least that at its own bus.
    expect((await result()).buses.find(({ id }) => id === "grid").skssMva).toBeGreaterThanOrEqual(8000);

    await link("Back to the file").click();
    await page.getByLabel("Plan the reinforcement").check();
    await page.getByRole("textbox", { name: "Energy price" }).fill("80");
    await page.getByRole("region", { name: "Loads", exact: true }).waitFor();
  });

  test("a CGMES archive is drawn, and a COMTRADE pair is plotted and examined", async () => {
    const { page, link, upload, ask } = await open();
    const profiles = Object.entries(substationTree(3).files()).map(([name, text]) => [name, Buffer.from(text)]);
    await upload("grid", { "model.zip": zipSync(Object.fromEntries(profiles)) });
    await page.locator(".network svg").waitFor();
    await link("Studies").click();
    await upload("grid", COMTRADE);
    await page.getByRole("region", { name: "Recording: event.cfg" }).locator("svg").waitFor();
    expect(await ask()).toMatch(/23\.0\d? Hz/);
  });

  test("a rate is shown alone, and a meter file and sessions that follow it complete the study", async () => {
    const studio = await open();
    const { page, link, see, upload, add } = studio;
    await upload("grid", { "rate.json": RATE });
    await see("8:00-18:00");
    await add({ "export.csv": SESSIONS, "site.csv": meterCsv() });
    await see("250 kWh");
    await page.getByLabel("Charger, Fleets 1").fill("22");
    await see("The study is ready to run");
    expect(await studyOf(studio)).toMatchObject({
      series: { load: { file: "site.csv" } },
      tariff: { urdb: { file: "rate.json" } },
      fleets: [{ sessions: { file: "export.csv" }, chargerKw: 22 }],
    });

    await link("Studies").click();
    await upload("park", { "site.csv": meterCsv(), "pv.csv": `kW\n${"0\n".repeat(12)}50\n${"0\n".repeat(11)}` });
    await page.getByRole("textbox", { name: "Energy" }).fill("0.2");
    await page.getByRole("button", { name: "Use as solar output" }).click();
    // One undated day is repeated over the load's two.
    await page.getByLabel("Series").selectOption("Solar");
    await see("100.0 kWh");
    await see("The study is ready to run");
    await link("Study").click();
    await page.getByRole("region", { name: "Add equipment" }).waitFor();
    expect(await page.evaluate(() => document.body.scrollHeight)).toBeLessThan(1900);
  });

  test("the explorer keeps its trip, sliders and order, and has a plant's controls", async () => {
    const { page, link, button, see } = await open();
    await button("Solar plant on a weak grid").click();
    await see("Stable");
    expect(await page.getByLabel("Wind").count()).toBe(0);
    await page.getByLabel("Line", { exact: true }).selectOption("direct");
    await button("Trip").click();
    await button("Rank remedies").waitFor();
    await button("Ask for the order").click();
    const order = await page.locator("#order strong").first().textContent();
    await link("YAML").click();
    await link("Explore").click();
    await button("Close line direct").waitFor();
    expect(await page.locator("#order strong").first().textContent()).toBe(order);
    await page.getByLabel("Solar: power").fill("0.3");
    await see("Stable");
    expect(await page.locator("#order strong").count()).toBe(0);
  });

  test("a trained policy is run, and a trained agent becomes the study's, with a click", async () => {
    const studio = await open();
    const { api, page, button, see, result } = studio;
    const study = await api.study("park", parkFiles({ storage: [{ energyKwh: 400, powerKw: 200 }] }));
    const { id } = await api.run(study, "park train", { kva: 630, episodes: 2 });
    await page.goto(`${api.url}/#/runs/${id}`);
    await button("Run this policy").click();
    await see("Run 2 · Run a dispatch policy");
    await page.locator(".answer").waitFor();
    expect(JSON.stringify(await result())).toContain("630");

    const system = await api.study("sso", {
      "network.yaml": exampleText("sso/weak-grid-network.yaml"),
      "study.yaml": `kind: sso
network: network.yaml
compensation: { detour: 0.5 }
farms: [{ bus: solar, turbines: 100 }]
catalogue: { outages: [[direct]] }
`,
    });
    const trained = await api.run(system, "sso train", { episodes: 5, pretrainEpisodes: 5, scenarios: 100 });
    expect(trained.error).toBeUndefined();
    await page.goto(`${api.url}/#/runs/${trained.id}`);
    await button("Use this agent").click();
    await page.waitForURL(/explore$/);
    expect((await studyOf(studio)).shedding).toEqual({ model: "agent-run-3.safetensors" });
    expect((await api.ok("GET", `studies/${system}/roles`))["agent-run-3.safetensors"]).toBe("agent");
  });
});
