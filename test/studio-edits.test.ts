import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { chromiumPath } from "./support/browser.js";
import { meterCsv, serve } from "./support/server.js";
import { studioInChromium } from "./support/studio.js";

const PRICES = [{ price: 0.2 }, { hours: "23:00-07:00", price: 0.1 }];
const STUDY = `kind: park
name: Mill
series:
  load: { file: meter.csv }
tariff:
  energy: ${JSON.stringify(PRICES)}
storage:
  - name: battery
    # From the quote
    energyKwh: &size 400 # usable
    powerKw: *size
`;

describe.skipIf(!chromiumPath)("edits in the studio", () => {
  const openStudio = studioInChromium();

  async function open() {
    const studio = await openStudio();
    const { api, page } = studio;
    const id = await api.study("park", { "study.yaml": STUDY, "meter.csv": meterCsv() });
    await page.goto(`${api.url}/#/studies/${id}/form`);
    const path = `studies/${id}/files/study.yaml`;
    return {
      ...studio,
      id,
      energy: page.getByLabel("Energy, Storage 1"),
      stored: async (from = api) => String(await from.ok("GET", path)),
      store: (text) => api.ok("PUT", path, text),
    };
  }
  const poll = (read) => expect.poll(read, { timeout: 30_000 });

  test("edits made in two windows while the server is away stay in view, outlast them and are saved later", async () => {
    const { api, page, link, button, energy, stored } = await open();
    const [second] = await Promise.all([
      page.waitForEvent("popup"),
      page.evaluate(() => void window.open(location.href)),
    ]);
    const secondEnergy = second.getByLabel("Energy, Storage 1");
    await secondEnergy.waitFor();
    await energy.scrollIntoViewIfNeeded();
    await api.close();
    await energy.fill("555");
    const warning = page.getByRole("alert").filter({ hasText: "is not saved" });
    expect((await warning.boundingBox()).y).toBeLessThan(100);
    expect(await page.getByText("ready to run").count()).toBe(0);
    await link("Studies").dispatchEvent("click");
    expect(await warning.isVisible()).toBe(true);

    await secondEnergy.fill("666");
    await second.getByText("is not saved.").waitFor();
    await second.close();

    page.on("dialog", (dialog) => dialog.accept());
    await page.goto("about:blank");
    const again = await serve({ data: api.data, port: Number(new URL(api.url).port) });
    await page.goto(api.url);
    const storedKwh = async () => parse(await stored(again)).storage[0].energyKwh;
    await button("Keep my version").waitFor();
    const first = await storedKwh();
    await button("Keep my version").click();
    await poll(async () => [first, await storedKwh()].sort()).toEqual([555, 666]);
    await poll(() => page.evaluate(() => localStorage.length)).toBe(0);
  });

  test("a change made elsewhere is neither overwritten nor run unseen", async () => {
    const { api, button, see, energy, stored, store } = await open();
    await see("ready to run");
    await store(STUDY.replace("400", "700"));
    await button("Run").click();
    await see("so it was not run");
    expect([await energy.inputValue(), await api.ok("GET", "runs")]).toEqual(["700", []]);

    await store(STUDY.replace("400", "800"));
    await energy.fill("900");
    await button("Keep my version").waitFor();
    expect(await stored()).toContain("800");
    await button("Keep my version").click();
    await poll(stored).toContain("energyKwh: 900");
    await button("Undo").click();
    await poll(stored).toContain("800");
  });

  test("retyping keeps comments, 1.200 is refused, and a replaced tariff or study comes back", async () => {
    const { page, link, button, see, energy, stored } = await open();
    await energy.fill("");
    await poll(stored).not.toContain("energyKwh");
    await energy.pressSequentially("1.200");
    await see("may be a decimal or a thousands separator");
    await energy.fill("1200");
    await poll(stored).toContain("    # From the quote\n    energyKwh: 1200 # usable\n    powerKw: 400\n");

    const prices = async () => parse(await stored()).tariff?.energy;
    const form = page.getByLabel("Form of Energy", { exact: true });
    await form.selectOption({ label: "One value" });
    await see("Energy was removed.");
    await poll(prices).toBeUndefined();
    await form.selectOption({ label: "A list" });
    await poll(prices).toEqual(PRICES);

    await link("Data").click();
    const other = { name: "study.yaml", mimeType: "text/plain", buffer: Buffer.from("kind: park\n") };
    await page.locator("input[type=file]").setInputFiles(other);
    await poll(stored).toBe("kind: park\n");
    await button("Bring it back").click();
    await poll(prices).toEqual(PRICES);
  });

  test("a download asks for the token, and a run's page prints whole and light from the dark scheme", async () => {
    const { api, page, id, link, button, answer } = await open();
    const run = await api.run(id, "park plan", { controllers: ["static"], kva: [630] });
    await page.emulateMedia({ colorScheme: "dark" });
    await page.goto(`${api.url}/#/runs/${run.id}`);
    await answer();
    await page.context().clearCookies();
    await link("Report").click();
    await page.getByLabel("Token").fill(api.token);
    const [file] = await Promise.all([page.waitForEvent("download"), button("Sign in").click()]);
    expect(file.suggestedFilename()).toBe("report.html");

    expect(await page.locator('.chart [fill="#e3e8ee"]').count()).toBeGreaterThan(0);
    expect(String((await page.pdf()).subarray(0, 5))).toBe("%PDF-");
    await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
    await page.emulateMedia({ media: "print" });
    await page.setViewportSize({ width: 680, height: 900 });
    const printed = await page.evaluate(() => ({
      ink: getComputedStyle(document.querySelector(".answer")).color,
      darkCharts: document.querySelectorAll('.chart [fill="#e3e8ee"]').length,
      cropped: [...document.querySelectorAll(".chart svg")].filter(
        (svg) => !svg.hasAttribute("viewBox") || svg.getBoundingClientRect().right > innerWidth,
      ).length,
    }));
    expect(printed).toEqual({ ink: "rgb(29, 39, 51)", darkCharts: 0, cropped: 0 });
  });
});
