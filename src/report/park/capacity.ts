import { amount, figure, percent } from "../../core/text.js";
import type { Capacity, ParkCapacity } from "../../park/capacity/capacity.js";
import { sizeName } from "../../park/choice.js";
import type { ControllerName } from "../../park/controllers.js";
import type { Site } from "../../park/site.js";
import type { SeriesSource } from "../../park/study.js";
import { notices, type Part, type Report } from "../document.js";
import { CONTROL_NAMES, dataCaveat, table } from "./focus.js";
import { limitNames } from "./verdict.js";

function limitsOf({ limitedBy }: Capacity): string {
  return limitNames(limitedBy) || "the end of the search";
}

/** Figures are rounded down, so that the one shown was found to hold. */
function down(value: number, decimals: number): string {
  return amount(Math.floor(value * 10 ** decimals + 1e-9) / 10 ** decimals, decimals);
}

function answerOf(result: ParkCapacity, site: Site): string {
  const { scale, size, of, controller, results } = result;
  const transformer = sizeName(result.candidate);
  const caveat = dataCaveat(site.timeline, site.years);
  if (scale === 0)
    return `${transformer} holds no multiple of ${of} that was tried: it is limited by ${limitsOf(result)}${caveat}.`;
  const most = Math.floor(scale * size.value + 1e-9);
  const more = most - Math.round(size.value);
  const without =
    controller !== "static" && results.static
      ? ` Without control it holds ${down(results.static.scale * size.value, 0)}.`
      : "";
  return `${transformer} holds ${amount(most)} ${size.unit} with ${CONTROL_NAMES[controller]}, ${amount(Math.abs(more))} ${more < 0 ? "less" : "more"} than the study has (${of} × ${down(scale, 2)}), limited by ${limitsOf(result)}${caveat}.${without}`;
}

export function capacityReport(
  result: ParkCapacity,
  site: Site,
  { name, sources }: { name: string; sources: readonly SeriesSource[] },
): Report {
  const { size } = result;
  const entries = Object.entries(result.results) as [ControllerName, Capacity][];
  const rows = entries.map(([controller, own]) => ({
    tone: controller === result.controller && own.scale >= 1 ? ("good" as const) : undefined,
    cells: [
      CONTROL_NAMES[controller],
      limitsOf(own),
      down(own.scale, 3),
      down(own.scale * size.value, 0),
      ...(own.at ? [amount(own.at.peakKw), percent(own.at.peakLoading, 0)] : ["–", "–"]),
    ],
  }));
  const chart: Part = {
    kind: "chart",
    caption: `The most that the site holds of ${result.of} under each controller.`,
    chart: {
      type: "xy",
      x: { title: "", values: entries.map(([controller]) => CONTROL_NAMES[controller]) },
      y: { title: size.unit, min: 0 },
      traces: [
        {
          name: "Capacity",
          style: "bar",
          colour: 0,
          y: entries.map(([, { scale }]) => Math.floor(scale * size.value + 1e-9)),
        },
      ],
      limits: [{ name: `The study's ${figure(size.value)}`, y: size.value }],
    },
  };
  const method =
    "Each multiple is run through all the data and judged as in a plan, with its outages but without room to grow. The search ends within 0.2%. Added parts follow the study's profile exactly, so nothing is gained from diversity.";
  const files = sources.map(({ key, file, column, notes }) => ({
    cells: [key, `${file}, ${column}`, notes.join(" ")],
  }));
  return {
    title: name,
    subject: "Site capacity",
    answer: answerOf(result, site),
    summary: [
      table(
        "Capacity by controller",
        ["Control", "Limited by", "Multiple", `Size, ${size.unit}`, "Peak, kW", "Loading"],
        2,
        rows,
      ),
      ...notices(result.warnings),
    ],
    sections: () => [
      {
        title: "What a little more would break",
        parts: [
          chart,
          {
            kind: "list",
            items: entries.map(
              ([controller, { reasons }]) =>
                `With ${CONTROL_NAMES[controller]}: ${reasons.join(" ") || "no limit was reached."}`,
            ),
          },
        ],
      },
      {
        title: "Method and data",
        parts: [{ kind: "text", text: method }, table("The data", ["Series", "Source", "How it was read"], 3, files)],
      },
    ],
  };
}
