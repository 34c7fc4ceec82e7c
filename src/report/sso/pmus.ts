import { amount, counted, listed } from "../../core/text.js";
import { outageName } from "../../sso/lines.js";
import { MOST_SHEDDING, type PmuPlacement } from "../../sso/shedding/pmu-placement.js";
import type { System } from "../../sso/system.js";
import { notices, type Report, tableOf } from "../document.js";
import { illustrativeText } from "./basis.js";
import { modelSection, SUBJECT } from "./parts.js";

const MAX_SHOWN = 30;

function answerOf({ pmus, events, unserved, undamped, sheddingRatio }: PmuPlacement): string {
  const placed = counted(pmus.length, "PMU");
  const tried = counted(events + undamped.length, "oscillating event");
  if (events === 0) {
    const cause = undamped.length > 0 ? `Shedding damps none of ${tried}` : "No outage that was tried oscillates";
    return `${cause}, so a placement cannot be tested. Start from ${placed}.`;
  }
  const damped = events - unserved.filter(({ isDamped }) => !isDamped).length;
  const shedding =
    sheddingRatio === null ? "" : `, and sheds ${amount(sheddingRatio, 2)} times as much as with a PMU at every bus`;
  const rest = undamped.length > 0 ? ` PMUs at every bus also leave ${amount(undamped.length)} undamped.` : "";
  return `With ${placed}, shedding damps ${amount(damped)} of the ${tried} tried${shedding}.${rest}`;
}

export function pmusReport(system: System, placement: PmuPlacement, warnings: readonly string[]): Report {
  const { pmus, unserved, undamped } = placement;
  const buses = pmus.map(({ bus }) => String(bus)).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const failures = [
    ...undamped.map((linesOut) => ({
      linesOut,
      isDamped: false,
      order: "Does not damp it, even with a PMU at every bus",
    })),
    ...unserved.map((it) => ({ ...it, order: it.isDamped ? "Sheds too much" : "Does not damp it" })),
  ];
  return {
    title: system.name,
    subject: SUBJECT,
    answer: answerOf(placement),
    summary: [
      { kind: "text", text: `Place ${buses.length === 1 ? "it at bus" : "them at buses"} ${listed(buses)}.` },
      ...notices(warnings),
      ...tableOf(
        "PMUs",
        ["Bus", "Why", "Events unserved if it fails"],
        2,
        pmus,
        MAX_SHOWN,
        ({ bus, reason, eventsLostWithout }) => ({
          cells: [String(bus), reason, amount(eventsLostWithout)],
        }),
      ),
      ...tableOf(
        "Events that are not served",
        ["Outage", "Order"],
        2,
        failures,
        MAX_SHOWN,
        ({ linesOut, isDamped, order }) => ({
          cells: [outageName(linesOut), order],
          tone: isDamped ? "warning" : "bad",
        }),
      ),
      {
        kind: "text",
        text:
          "Each PMU measures its bus's voltage and the current of each branch that starts there. An event is normal operation " +
          "or an outage, at a low or a high wind. It is served when the order damps it and sheds at most " +
          `${MOST_SHEDDING} times what PMUs at every bus would, plus one part of the largest farm. The placement was ` +
          "chosen on these same events, and need not be the smallest.",
      },
      ...illustrativeText(system),
    ],
    sections: () => [modelSection(system)],
  };
}
