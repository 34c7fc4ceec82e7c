import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/cli.js";
import { fuzz } from "../../../test/support/mutate.js";
import { tabulate } from "../../numerics/vectors.js";
import { detectOscillation } from "../../sso/detect/detect.js";
import { readComtrade } from "./read.js";
import { comtradeFiles } from "./write.js";

const STORED = [10, -20, 30, -40];
const WANTED = STORED.map((value) => 0.5 * value + 1);
const MILLISECONDS = [0, 0.001, 0.002, 0.003];

function cfg({
  year = ",1999",
  name = "IA",
  tail = ",1,1,P",
  rates = "1\n1000,4",
  type = "ASCII",
  end = "\n1",
  time = "00.000000",
} = {}) {
  const dates = `01/02/2020,10:00:${time}\n01/02/2020,10:00:${time}`;
  return `Station,Relay${year}\n2,1A,1D\n1,${name},A,,kA,0.5,1,0,-32767,32767${tail}\n1,Trip,,,0\n50\n${rates}\n${dates}\n${type}${end}\n`;
}

const ascii = (stamp = (i) => 1000 * i) => STORED.map((value, i) => `${i + 1},${stamp(i)},${value},0\r\n`).join("");

function binary(write, size, padding = []) {
  const records = STORED.map((value, i) => {
    const record = Buffer.alloc(10 + size);
    record.writeUInt32LE(i + 1, 0);
    record.writeUInt32LE(1000 * i, 4);
    record[write](value, 8);
    return record;
  });
  return Buffer.concat([...records, Buffer.from(padding)]);
}

const read = (header, data, encoding) =>
  readComtrade(join(scratch({ "r.cfg": header, "R.DAT": data }), "r.cfg"), encoding);

test.each([
  ["1999", cfg(), ascii()],
  ["1991", cfg({ year: "", tail: "", end: "" }), ascii()],
  ["an unofficial year", cfg({ year: ",2001", type: "ascii" }), ascii()],
  [
    "2013 with nanosecond stamps",
    cfg({ year: ",2013", rates: "0\n0,4", time: "00.000000000", end: "\n1\n0,0\nB,3" }),
    ascii((i) => 1e6 * i),
  ],
  ["no rate, and a time multiplier", cfg({ rates: "0\n0,4", end: "\n10" }), ascii((i) => 500 + 100 * i)],
  ["no rate line at all", cfg({ rates: "0" }), ascii()],
  ["empty timestamps", cfg(), ascii(() => "")],
  ["padding after the last line", `${cfg()}\x1a`, `${ascii()}\r\n\x1a\x1a\0\0`],
  ["a comma in a name", cfg({ name: "IA, line 2" }), ascii()],
  ["BINARY with padding", cfg({ type: "BINARY" }), binary("writeInt16LE", 2, Array(30).fill(0x1a))],
  ["BINARY32", cfg({ type: "BINARY32", rates: "0\n0,4" }), binary("writeInt32LE", 4)],
  ["FLOAT32", cfg({ type: "FLOAT32" }), binary("writeFloatLE", 4)],
])("reads %s", async (_, header, data) => {
  const { recording, warnings } = await read(header, data);
  expect([[...recording.channels[0].values], recording.channels[0].unit, recording.gridHz, warnings]).toEqual([
    WANTED,
    "kA",
    50,
    [],
  ]);
  expect([...recording.times]).toEqual(MILLISECONDS.map((t) => expect.closeTo(t, 12)));
});

test("reads several rates, a single .cff file, and names in another code page", async () => {
  const { recording } = await read(cfg({ rates: "2\n1000,2\n500,4" }), ascii());
  expect([...recording.times]).toEqual([0, 0.001, 0.003, 0.005]);
  const head = `--- file type: CFG ---\n${cfg({ type: "BINARY", name: "Ток" })}--- file type: DAT BINARY: 48 ---\r\n`;
  const combined = join(scratch({ "r.cff": Buffer.concat([Buffer.from(head), binary("writeInt16LE", 2)]) }), "r.cff");
  expect((await readComtrade(combined)).recording.channels).toMatchObject([
    { name: "Ток", values: Float64Array.from(WANTED) },
  ]);
  const cyrillic = Buffer.from(cfg({ name: "\xd2\xee\xea" }), "latin1");
  expect((await read(cyrillic, ascii(), "windows-1251")).recording.channels[0].name).toBe("Ток");
  expect([...(await read(cyrillic, ascii())).recording.channels[0].values]).toEqual(WANTED);
});

test("the data, not the header, give the count of samples, and missing values stay missing", async () => {
  for (const declared of [3, 900]) {
    const { recording, warnings } = await read(cfg({ rates: `1\n1000,${declared}` }), ascii().replace("-20", "99999"));
    expect([...recording.channels[0].values]).toEqual(WANTED.with(1, Number.NaN));
    expect(warnings.join()).toContain(`states ${declared} samples, but the data hold 4`);
  }
});

test("faults are named with their file and line", async () => {
  await expect(read(cfg().replace("0.5", "x"), ascii())).rejects.toThrow(/r\.cfg:3: The multiplier/);
  await expect(read(cfg().replace("0.5", "0,5"), ascii())).rejects.toThrow(/r\.cfg:3: .* decimal commas/);
  await expect(read(cfg(), `Export,,,\n${ascii()}`)).rejects.toThrow(/DAT:1: "Export" is not a number/);
  await expect(read(cfg(), ascii().replace("30,", "3o,"))).rejects.toThrow(/DAT:3: "3o" is not a number/);
  await expect(
    read(
      cfg({ rates: "0\n0,4" }),
      ascii(() => ""),
    ),
  ).rejects.toThrow(/no usable sample rate/);
  await expect(read(cfg({ type: "BINARY" }), binary("writeInt32LE", 4))).rejects.toThrow(
    /does not hold BINARY samples/,
  );
  await expect(readComtrade(join(scratch({ "r.cfg": cfg() }), "r.cfg"))).rejects.toThrow(/no file r\.dat/);
});

test("what is written reads back, and its mutations give a finite result or an input error", async () => {
  const times = tabulate(480, (i) => i / 960);
  const values = times.map((t) => 900 + 40 * Math.exp(2 * t) * Math.sin(200 * t));
  const files = comtradeFiles(
    { times, channels: [{ name: "P, line", unit: "MW", values }], gridHz: 60 },
    { station: "A", triggerS: 0.1 },
  );
  const { recording } = await read(files.cfg, files.dat);
  expect([...recording.channels[0].values]).toEqual([...values].map((value) => expect.closeTo(value, 2)));

  const folder = scratch();
  const detect = async (header, data) => {
    writeFileSync(join(folder, "m.cfg"), header);
    writeFileSync(join(folder, "m.dat"), data);
    return detectOscillation((await readComtrade(join(folder, "m.cfg"))).recording);
  };
  const rows = Array.from(values, (value, i) => `${i + 1},${1000 * i},${Math.round(value)},0\n`).join("");
  for (const [clean, run] of [
    [files.cfg, (header) => detect(header, files.dat)],
    [files.dat, (data) => detect(files.cfg, data)],
    [rows, (data) => detect(cfg({ rates: "0\n0,480" }), data)],
  ]) {
    const { read, refused } = await fuzz(clean, run, { runs: 80 });
    expect(Math.min(read, refused)).toBeGreaterThan(0);
  }
});

test("a rate too high for its few samples finds nothing, at once", async () => {
  const { recording } = await read(cfg({ rates: "1\n4e9,4" }), ascii());
  expect(detectOscillation(recording)).toMatchObject({ modes: [], warnings: [expect.stringContaining("too short")] });
});
