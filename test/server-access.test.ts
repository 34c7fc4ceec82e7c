import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { checkAccess } from "../src/server/access.js";
import { root, scratch } from "./support/cli.js";
import { smallStudy } from "./support/grid.js";
import { client, exampleText, meterCsv, parkFiles, serve } from "./support/server.js";

const TOKEN = "a-secret-of-the-test";

/** `fetch` sets Host by itself. */
const statusWith = (url, headers) =>
  new Promise((resolve, reject) => {
    get(`${url}/api/studies`, { headers }, (response) => resolve(response.resume().statusCode)).on("error", reject);
  });

test("only loopback goes without a token", () => {
  for (const host of ["127.0.0.1", "::1", "localhost"]) checkAccess({ host });
  for (const host of ["0.0.0.0", "::", "", "192.0.2.1", "127.example"]) {
    expect(() => checkAccess({ host })).toThrow("needs a token");
    checkAccess({ host, token: TOKEN });
  }
  expect(() => checkAccess({ host: "127.0.0.1", allowHosts: ["grid.example"] })).toThrow("needs a token");
  for (const token of ["", "short"]) expect(() => checkAccess({ host: "127.0.0.1", token })).toThrow("too short");
});

test("Host and Origin must be the server's own", async () => {
  const { url } = await serve();
  const { port } = new URL(url);
  for (const [headers, status] of [
    [{}, 200],
    [{ host: `localhost:${port}`, origin: `http://localhost:${port}` }, 200],
    [{ host: `other.example:${port}` }, 403],
    [{ host: "127.0.0.1.other.example" }, 403],
    [{ origin: "http://other.example" }, 403],
    [{ origin: "http://127.0.0.1:1" }, 403],
    [{ origin: "null" }, 403],
    [{ "sec-fetch-site": "cross-site" }, 403],
  ]) {
    expect([headers, await statusWith(url, headers)]).toEqual([headers, status]);
  }
  expect((await fetch(url)).headers.get("content-security-policy")).toContain("default-src 'self'");
});

// Only root can be another user, and only Linux says who calls.
test.runIf(process.platform === "linux" && process.geteuid() === 0)(
  "without a token, another user is turned away",
  async () => {
    const script = "fetch(process.argv[1]).then(({ status }) => console.log(status))";
    const { url } = await serve();
    const { stdout } = await promisify(execFile)(process.execPath, ["-e", script, `${url}/api/studies`], {
      uid: 65534,
      cwd: "/",
    });
    expect([Number(stdout), await statusWith(url, {})]).toEqual([403, 200]);
  },
);

test("with a token, the API needs it or the cookie that it buys", async () => {
  const api = await serve({ token: TOKEN, allowHosts: ["grid.example"] });
  const bearer = { authorization: `Bearer ${TOKEN}` };
  for (const path of ["studies", "runs", "openapi.json"]) expect((await api.call("GET", path)).status).toBe(401);
  expect((await api.call("POST", "session", undefined, { authorization: "Bearer wrong" })).status).toBe(401);
  const cookie = (await client(api.url, bearer).call("POST", "session")).headers.get("set-cookie");
  expect(cookie).toMatch(/HttpOnly.*SameSite=Strict/);
  expect(cookie).not.toContain(TOKEN);
  expect(await statusWith(api.url, { cookie: cookie.split(";")[0] })).toBe(200);
  expect(await statusWith(api.url, { ...bearer, host: "grid.example", origin: "https://grid.example" })).toBe(200);
  expect(await statusWith(api.url, { ...bearer, host: "other.example" })).toBe(403);
});

test("a study reaches only its own files, whichever key names another", async () => {
  const api = await serve();
  const outside = scratch({ "meter.csv": meterCsv(), "network.yaml": exampleText("sso/radial-network.yaml") });
  const neighbour = await api.study("park", parkFiles());
  const own = { file: "meter.csv" };
  const wind = (changes) => ({
    "study.yaml": JSON.stringify({ kind: "sso", network: "n.yaml", farms: [{ bus: "farm", turbines: 1 }], ...changes }),
    "n.yaml": exampleText("sso/radial-network.yaml"),
  });
  const refusal = { problem: "This is not one of the study's own files." };
  for (const file of [
    join(outside, "meter.csv"),
    join(outside, "absent.csv"),
    `../../${neighbour}/files/meter.csv`,
    "..",
    "a\0",
  ]) {
    for (const [kind, files] of [
      ["park", parkFiles({ series: { load: { file } } })],
      ["park", parkFiles({ tariff: { urdb: { file } } })],
      ["park", parkFiles({ existing: { series: { load: { file } } }, typicalDay: { load: own } })],
      ["grid", { "study.yaml": JSON.stringify({ ...smallStudy(""), profiles: { file } }) }],
      ["grid", { "study.yaml": JSON.stringify({ ...smallStudy(""), network: file }) }],
      ["sso", wind({ network: file })],
      ["sso", wind({ farms: [{ bus: "farm", turbines: 1, admittance: file }] })],
    ]) {
      const { faults } = await api.ok("GET", `studies/${await api.study(kind, files)}/check`);
      expect(faults, files["study.yaml"]).toMatchObject([refusal]);
    }
  }
  const study = await api.study("sso", wind({ network: join(outside, "network.yaml") }));
  expect((await api.run(study, "sso modes")).error).toMatchObject(refusal);
  const { status, json } = await api.call("POST", `studies/${study}/preview`, { command: "sso modes" });
  expect([status, json.error]).toMatchObject([422, refusal]);
  const options = { file: join(outside, "meter.csv") };
  expect((await api.call("POST", `studies/${study}/preview`, { command: "meter", options })).status).toBe(400);
});

test("no reader goes to the disk but through the module that confines it", () => {
  const folder = join(root, "src/formats");
  const users = readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(".ts") && !name.endsWith(".test.ts"))
    .filter((name) => /["'](node:)?fs(\/promises)?["']/.test(readFileSync(join(folder, name), "utf8")));
  expect(users).toEqual(["files.ts"]);
});

test("an upload past a limit, or with a folder in its name, is refused and changes nothing", async () => {
  const api = await serve({ limits: { fileBytes: 1000, studyBytes: 1500, studyFiles: 3, requestBytes: 500 } });
  const study = await api.study("park", { "a.csv": "x".repeat(900) });
  const put = async (name, body) =>
    (await api.call("PUT", `studies/${study}/files/${encodeURIComponent(name)}`, body)).status;
  expect(await put("a.csv", "y".repeat(1001))).toBe(413);
  expect(await put("a.csv", ReadableStream.from([Buffer.alloc(600), Buffer.alloc(600)]))).toBe(413);
  expect(await put("b.csv", "y".repeat(700))).toBe(413);
  expect(await put("A.CSV", "y")).toBe(409);
  for (const name of ["../record.json", "a\\b", ".hidden", "nul.csv", "a\nb"])
    expect(await put(name, "y"), name).toBe(400);
  expect([await put("b", "y"), await put("100% c.html", "<p>"), await put("d", "y")]).toEqual([200, 200, 413]);
  expect((await api.call("POST", "studies", { kind: "park", name: "n".repeat(600) })).status).toBe(413);

  expect(String(await api.ok("GET", `studies/${study}/files/a.csv`))).toBe("x".repeat(900));
  expect(readdirSync(join(api.data, "incoming"))).toEqual([]);
  const { headers } = await api.call("GET", `studies/${study}/files/${encodeURIComponent("100% c.html")}`);
  expect([headers.get("content-type"), headers.get("content-disposition")]).toEqual([
    "application/octet-stream",
    "attachment; filename*=UTF-8''100%25%20c.html",
  ]);
});
