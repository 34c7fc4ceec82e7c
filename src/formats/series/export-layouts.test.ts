import { expect, test } from "vitest";
import { byDay, comma, lines, pairs, read, site, spell, truth } from "../../../test/support/meter.js";

const q = site();
const half = site({ step: 30 });
const hourly = site({ step: 60, days: 3 });
const large = site({ level: 240 });
const wide = (data, row) =>
  byDay(data).map((day) =>
    row(
      day[0].start,
      day.map(({ kwh }) => kwh),
    ),
  );
const heads = (data, label) => byDay(data)[0].map(label);
const running = (data) => data.map((_, n) => 52_000 + data.slice(0, n + 1).reduce((total, { kwh }) => total + kwh, 0));
const register = running(q);

// Each is a layout that a utility or a program writes, filled with the same known intervals.
const layouts = {
  "semicolons, decimal commas, from and to": [
    q,
    [
      "Datum;Zeit von;Zeit bis;AT001 - Verbrauch [kWh];;",
      q.map((r) => `${r.start.german};${r.start.time}:00;${r.end.time}:00;${comma(r.kwh)};;`),
    ],
  ],
  "German end stamps": [
    q,
    ["Messzeitpunkt;Verbrauch (kWh);Qualität;", q.map((r) => `${r.end.german} ${r.end.time};${comma(r.kwh)};G;`)],
  ],
  "a title, a unit row and totals": [
    q,
    [
      "Lastgang 2022;;",
      "Zählpunkt:;DE0001;",
      ";;",
      "Datum;Uhrzeit;Wirkleistung",
      ";;kW",
      q.map((r) => `${r.start.german};${r.start.time};${comma(r.kw)}`),
      ";;",
      "Summe;;99999",
      "Maximum;;260",
    ],
  ],
  "the unit in a field above": [
    q,
    [
      "Kunde;Muster",
      "Einheit;kWh",
      "Von;13.01.2022 00:00",
      "",
      "Zeitstempel;Wert;Status",
      q.map((r) => `${r.start.german} ${r.start.time};${comma(r.kwh)};W`),
    ],
  ],
  "points between thousands": [
    large,
    ["Zeit;kW", large.map((r) => `${r.start.german} ${r.start.time};${r.kw.toLocaleString("de-DE")}`)],
  ],
  "commas between thousands": [
    large,
    ["time,kW", large.map((r) => `${r.start.iso},"${r.kw.toLocaleString("en-US")}"`)],
  ],
  "spaces between thousands": [
    large,
    ["time;W", large.map((r) => `${r.start.iso};${(1000 * r.kw).toLocaleString("fr-FR")}`)],
  ],
  "a logger's four header rows": [
    q,
    [
      "TOA5,Station,CR1000",
      "TIMESTAMP,RECORD,Power",
      "TS,RN,kW",
      ",,Avg",
      q.map((r) => `${r.start.iso},${r.i},${r.kw}`),
    ],
    { column: "Power" },
  ],
  "full-width digits": [
    q,
    [
      "time,Usage K Wh",
      q.map((r) => `${r.start.iso},${r.kwh}`.replace(/\d/g, (digit) => "０１２３４５６７８９"[digit])),
    ],
  ],
  "hours written as HE01": [
    hourly,
    ["Date,Hour,kW", hourly.map((r) => `${r.start.date},HE${String(+r.start.h + 1).padStart(2, "0")},${r.kw}`)],
  ],
  "an empty first midnight": [q, ["time,kW", "2022-01-13T00:00,", q.map((r) => `${r.end.iso},${r.kw}`)]],
  "an empty first midnight beside a register": [
    q,
    ["time,kW,Register", "2022-01-13T00:00,,52000", q.map((r, n) => `${r.end.iso},${r.kw},${register[n]}`)],
    { column: "kW" },
  ],
  "a first value missing from one column, and both midnights": [
    q.slice(1),
    ["time,load kW,pv kW", q.map((r, n) => `${r.start.iso},${n ? r.kw : ""},${n % 7}`), `${q.at(-1).end.iso},1,1`],
    { column: "load kW", to: q.at(-1).end.iso },
  ],
  "a register at the end of a range": [
    q,
    [
      "From,To,Register kWh",
      "2022-01-12T23:45,2022-01-13T00:00,52000",
      q.map((r) => `${r.start.iso},${r.end.iso},${register[r.i]}`),
    ],
  ],
  "an hourly and a quarter-hourly column of one name": [
    q,
    [
      "Start,Meter Id,Usage,Units,Interval,Usage,Units,Interval",
      q.map((r) => `${r.start.iso},7262,${r.i % 4 ? "-,-,-" : "9,kwh,60min"},${r.kwh},kwh,15min`),
    ],
    { column: "Usage" },
  ],
  "an hourly column among quarter hours": [
    hourly,
    ["time,Hourly kWh,Other kWh", site({ days: 3 }).map((r) => `${r.start.iso},${hourly[r.i / 4]?.kwh ?? ""},1`)],
    { column: "Hourly" },
  ],
  "cells padded with tabs": [
    q,
    ["数据时间,电量(kWh)", q.map((r) => `${r.start.date} ${r.start.time}:00\t,${r.kwh}\t`)],
  ],
  "a total under each day, and a stamped one under all": [
    q,
    [
      "Label,Time,kW",
      byDay(q).map((day) => [day.map((r) => `,${r.start.iso},${r.kw}`), `,${day[0].start.date},9000`]),
      "Total,2022-01-15T00:00,18000",
    ],
  ],
  "an hour and its quarter": [
    q,
    [
      "Delivery Date,Delivery Hour,Delivery Interval,kW",
      q.map((r) => `${r.start.american},${+r.start.h + 1},${r.start.min / 15 + 1},${r.kw}`),
    ],
  ],
  "two meters in turn": [
    hourly,
    ["dataid,time,kW", hourly.map((r) => [`77,${r.start.iso},1`, `26,${r.start.iso},${r.kw}`])],
    { channel: "26" },
  ],
  "newest first": [q, ["time,kW", q.map((r) => `${r.start.iso},${r.kw}`).reverse()]],
  "24:00": [q, ["Date,Time,kWh", q.map((r) => `${r.start.british},${r.end.time.replace("00:00", "24:00")},${r.kwh}`)]],
  "00:00 for 24:00": [q, ["date,Usage_kWh", q.map((r) => `${r.start.british} ${r.end.time},${r.kwh}`)]],
  "each interval's last minute": [q, ["time,kWh", q.map((r) => `${spell(r.utc + 14 * 60_000).iso},${r.kwh}`)]],
  "each interval's last second": [q, ["time,kWh", q.map((r) => `${spell(r.utc + 14 * 60_000).iso}:59,${r.kwh}`)]],
  "stamps a few seconds off": [q, ["time,kW", q.map((r) => `${r.start.iso}:0${r.i % 7},${r.kw}`)]],
  "hour ending 1 to 24": [
    hourly,
    ["Date,HE,Load (MW)", hourly.map((r) => `${r.start.american},${+r.start.h + 1},${r.kw / 1000}`)],
  ],
  "hours 1 to 24 in Spanish": [
    hourly,
    [
      "CUPS;Fecha;Hora;Consumo_kWh;Metodo_obtencion",
      hourly.map((r) => `ES0021;${r.start.british};${+r.start.h + 1};${comma(r.kwh)};R`),
    ],
  ],
  "settlement periods": [
    half,
    [
      "MPAN,Settlement Date,Settlement Period,kWh",
      half.map((r) => `1200012345678,${r.start.british},${(r.i % 48) + 1},${r.kwh}`),
    ],
  ],
  "times as 1345": [
    q,
    [
      "DATE,TIME,KWH",
      q.map((r) => `${r.start.y}${r.start.m}${r.start.d},${Number(r.end.h + r.end.min) || 2400},${r.kwh}`),
    ],
  ],
  "year, month, day, hour and minute": [
    q,
    ["Year,Month,Day,Hour,Minute,kW", q.map(({ start: s, kw }) => [+s.y, +s.m, +s.d, +s.h, +s.min, kw].join())],
  ],
  "Unix seconds": [q, ["timestamp,kW", q.map((r) => `${r.utc / 1000},${r.kw}`)]],
  "a spreadsheet's day numbers": [q, ["Date,kW", q.map((r) => `${(r.utc / 86_400_000 + 25_569).toFixed(6)},${r.kw}`)]],
  "month names and weekdays": [q, ["When\tkW", q.map((r) => `Thu, ${r.start.d}-Jan-22 ${r.start.twelve}\t${r.kw}`)]],
  "a date once a day": [q, ["Date,Time,kW", q.map((r) => `${r.i % 96 ? "" : r.start.date},${r.start.time},${r.kw}`)]],
  "no time at midnight": [
    q,
    ["time,kW", q.map((r) => `${r.start.american}${r.i % 96 ? ` ${r.start.twelve}` : ""},${r.kw}`)],
  ],
  "no header": [q, [q.map((r) => `${r.start.german} ${r.start.time};${comma(r.kwh)}`)], { unit: "kWh" }],
  "an account above, a unit column and a cost": [
    q,
    [
      "Name,A CUSTOMER",
      'Address,"1 MAIN ST, TOWN"',
      "Account Number,1234567890",
      "",
      "TYPE,DATE,START TIME,END TIME,USAGE,UNITS,COST,NOTES",
      q.map(
        (r) =>
          `Electric usage,${r.start.date},${r.start.time},${spell(r.utc + 14 * 60_000).time},${r.kwh},kWh,$0.${r.i + 10},`,
      ),
    ],
  ],
  "consumption, generation and net": [
    q,
    [
      "Meter Number,0123",
      "Reading Start,1/13/2022 00:00",
      "Reading End,1/14/2022 23:45",
      "Total Usage,9000",
      "UOM,kWh",
      "Meter Number,Date,Start Time,Duration,Consumption,Generation,Net",
      q.map((r) => `"0123","${r.start.american}","${r.start.twelve}","15","${r.kwh}","0.5","${r.kwh - 0.5}"`),
    ],
  ],
  "blocks delivered and received": [
    hourly,
    [
      "Energy Usage Information",
      byDay(hourly).map((day) =>
        ["Delivered", "Received"].map((way) => [
          "",
          `"Data for period starting: ${day[0].start.date} 00:00:00  for 24 hours"`,
          `Energy ${way} time period,Usage ${way}(Real energy in kilowatt-hours),Reading quality`,
          day.map(
            (r) =>
              `"${r.start.date} ${r.start.time}:00\u00a0to\u00a0${r.end.date} ${r.end.time}:00","${way === "Received" ? 1 : r.kwh}",""`,
          ),
        ]),
      ),
    ],
  ],
  "consumption and surplus in turn": [
    q,
    [
      "ESIID,USAGE_DATE,REVISION_DATE,USAGE_START_TIME,USAGE_END_TIME,USAGE_KWH,ESTIMATED_ACTUAL,CONSUMPTION_SURPLUSGENERATION",
      byDay(q).map((day) =>
        ["Consumption", "Surplus Generation"].map((way) =>
          day.map(
            (r) =>
              `'1008901,${r.start.american},01/16/2022 07:4${r.i % 9}:29, ${r.start.time}, ${r.end.time},${way[0] === "C" ? r.kwh : 0},${r.i % 5 ? "A" : "E"},${way}`,
          ),
        ),
      ),
    ],
    { column: "USAGE_KWH" },
  ],
  "the unit in the row's type, newest first": [
    half,
    [
      "MPRN,Meter Serial Number,Read Value,Read Type,Read Date and End Time",
      half
        .toReversed()
        .map((r) => [
          `1030,3499,0.5,Active Export Interval (kW),${r.end.d}-${r.end.m}-${r.end.y} ${r.end.time}`,
          `1030,3499,${r.kw},Active Import Interval (kW),${r.end.d}-${r.end.m}-${r.end.y} ${r.end.time}`,
        ]),
    ],
  ],
  "day and night registers": [
    q,
    [
      "Van (datum);Van (tijdstip);Tot (datum);Tot (tijdstip);EAN-code;Register;Volume;Eenheid;Validatiestatus",
      q.map((r) =>
        ["Afname", "Injectie"].map(
          (way) =>
            `${r.start.british};${r.start.time}:00;${r.end.british};${r.end.time}:00;="5414";${way} ${r.start.h < 7 ? "Nacht" : "Dag"};${way === "Afname" ? comma(r.kwh) : "0,1"};kWh;Uitgelezen`,
        ),
      ),
    ],
  ],
  "a French load curve": [
    half,
    [
      "Identifiant PRM;Type de donnees;Date de debut;Date de fin;Grandeur physique;Unite;Pas en minutes",
      "0123;Courbe de charge;13/01/2022;15/01/2022;Energie active;W;",
      "Horodate;Valeur",
      half.map((r) => `${r.end.iso}:00+01:00;${1000 * r.kw}`),
    ],
  ],
  "a French load curve with the span in every row": [
    half,
    [
      "Identifiant PRM;Date de début;Date de fin;Grandeur physique;Unité;Horodate;Valeur;Nature;Pas",
      half.map(
        (r) =>
          `0123;2022-01-13 00:00:00;2022-01-15 00:00:00;PA;W;${r.end.date} ${r.end.time}:00;${1000 * r.kw};B;PT30M`,
      ),
    ],
  ],
  "the value first, then start and end": [
    half,
    ["Consumption (kWh), Start, End", half.map((r) => `${r.kwh}, ${r.start.iso}:00+00:00, ${r.end.iso}:00+00:00`)],
  ],
  "a range of times": [
    q,
    ["Date,Interval,kWh", q.map((r) => `${r.start.date},${r.start.time}-${r.end.time},${r.kwh}`)],
  ],
  "units in the cells": [
    large,
    ["Time,Load", large.map((r) => `${r.start.iso},${r.kw < 1000 ? `${r.kw} kW` : `${r.kw / 1000} MW`}`)],
  ],
  "Chinese headers": [
    q,
    [
      "序号,户号,数据时间,有功功率（千瓦）,无功功率（千乏）",
      q.map(({ i, start: s, kw }) => `${i + 1},3301,${s.y}年${+s.m}月${+s.d}日 ${+s.h}时${s.min}分,${kw},3`),
    ],
  ],
  "a register": [
    q,
    [
      "Zeit;Zählerstand (kWh)",
      "13.01.2022 00:00;52.000,00",
      q.map(
        (r) => `${r.end.german} ${r.end.time};${register[r.i].toLocaleString("de-DE", { minimumFractionDigits: 2 })}`,
      ),
    ],
  ],
  "a register that does not say so": [
    q,
    ["time,Import kWh", "2022-01-13T00:00,52000", q.map((r) => `${r.end.iso},${register[r.i]}`)],
  ],
  "a register with a multiplier": [
    q,
    [
      "数据时间,正向有功总示值(kWh),倍率",
      "2022-01-13 00:00,520,100",
      q.map((r) => `${r.end.date} ${r.end.time},${register[r.i] / 100},100`),
    ],
  ],
  "48 columns that end at 00:00, and a total": [
    half,
    [
      `MPAN,Date,Total kWh,${heads(half, (r) => r.end.time)}`,
      wide(half, (s, kwh) => `1200012345678,${s.british},9999,${kwh}`),
    ],
    { unit: "kWh" },
  ],
  "48 numbered columns with flags between": [
    half,
    [
      `Date,${heads(half, (r) => `kWh_${r.i + 1},Flag_${r.i + 1}`)}`,
      wide(half, (s, kwh) => `${s.date},${kwh.map((value) => `${value},A`)}`),
    ],
  ],
  "24 columns of hours ending": [
    hourly,
    [
      `Reading Date,${heads(hourly, (r) => `${r.end.twelve.toLowerCase()} kWh Usage`)},Total On-Peak kWh Usage`,
      wide(hourly, (s, kwh) => `${s.date},${kwh},5`),
    ],
  ],
  "24 columns headed 1 to 24": [
    hourly,
    [`Date,Unit,${heads(hourly, (r) => r.i + 1)}`, wide(hourly, (s, kwh) => `${s.american},KWH,${kwh}`)],
  ],
  "96 columns of ranges": [
    q,
    [
      `Giorno;${heads(q, (r) => `${r.start.time}-${r.end.time}`).join(";")};`,
      wide(q, (s, kwh) => `"${s.british}";${kwh.map((value) => `"${comma(value)}"`).join(";")};`),
    ],
    { unit: "kWh" },
  ],
  "96 numbered columns in Chinese": [
    q,
    [`数据日期,${heads(q, (r) => `P${r.i + 1}`)}`, wide(q, (s, kwh) => `${s.y}${s.m}${s.d},${kwh}`)],
    { unit: "kWh" },
  ],
  "48 columns without a header": [half, [wide(half, (s, kwh) => `${s.british},${kwh}`)], { unit: "kWh" }],
  "a row a day and channel": [
    half,
    [
      `Customer,Consumption Category,date,${heads(half, (r) => `${+r.end.h}:${r.end.min}`)}`,
      wide(half, (s, kwh) => [`1,GC,${s.british},${kwh}`, `1,GG,${s.british},${kwh.map(() => 0)}`]),
    ],
    { unit: "kWh" },
  ],
  "a column a day": [
    hourly,
    [
      `kWh,${byDay(hourly).map(([r]) => r.start.date)}`,
      heads(hourly, (r) => `${r.start.time},${byDay(hourly).map((day) => day[r.i].kwh)}`),
    ],
    { unit: "kWh" },
  ],
  NEM12: [
    half,
    [
      "100,NEM12,202201160000,MDP,RETAILER",
      "200,6001234567,E1B1Q1,B1,B1,N1,123,KWH,30,",
      wide(half, (s, kwh) => `300,${s.y}${s.m}${s.d},${kwh.map(() => 1)},A,,,20220116000000,`),
      "200,6001234567,E1B1Q1,E1,E1,N1,123,KWH,30,",
      wide(half, (s, kwh) => [`300,${s.y}${s.m}${s.d},${kwh},V,,,20220116000000,`, "400,1,48,A,,"]),
      "200,6001234567,E1B1Q1,Q1,Q1,N1,123,KVARH,30,",
      wide(half, (s, kwh) => `300,${s.y}${s.m}${s.d},${kwh.map(() => 2)},A,,,,`),
      "900",
    ],
  ],
};

test.each(Object.entries(layouts))("reads %s", async (_, [data, rows, options]) => {
  const reading = await read(lines(...rows), options);
  expect(pairs(reading)).toEqual(truth(data));
  expect(reading.filledIntervals).toBe(0);
});
