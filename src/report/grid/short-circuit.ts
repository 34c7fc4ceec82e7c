import { amount, counted, percent } from "../../core/text.js";
import { busIndex } from "../../network/bus-index.js";
import type { Bus, Network } from "../../network/model.js";
import type { BusFault, FaultLevels } from "../../network/short-circuit/fault-levels.js";
import { notices, type Part, type Report, tableOf } from "../document.js";
import { BRIEF_ROWS, diagram } from "./flow-parts.js";
import { withReadableIds } from "./readable-ids.js";

type Fault = BusFault & { readonly ikssKa: number; readonly bus: Bus };

const ka = (value: number): string => `${amount(value, 2)} kA`;

/** The current over the switchgear's rating; 0 without one. */
const duty = ({ ikssKa, maxFaultKa = Infinity }: Fault): number => ikssKa / maxFaultKa;

function faultTable(faults: readonly Fault[], most: number): Part[] {
  const isRated = faults.some(({ maxFaultKa }) => maxFaultKa);
  const titles = [
    "Bus",
    "Name",
    "kV",
    "Ik″, kA",
    "Of it converters",
    "Sk″, MVA",
    "X/R",
    ...(isRated ? ["Rating, kA", "Duty"] : []),
  ];
  return tableOf(`Buses, highest ${isRated ? "duty" : "current"} first`, titles, 2, faults, most, (it) => ({
    cells: [
      String(it.id),
      it.bus.name ?? "",
      String(it.bus.kv),
      amount(it.ikssKa, 2),
      amount(it.converterKa ?? 0, 2),
      amount(it.skssMva ?? 0, 1),
      (it.rOhm ?? 0) > 1e-9 ? amount((it.xOhm ?? 0) / (it.rOhm ?? 1), 1) : "–",
      ...(isRated ? [String(it.maxFaultKa ?? "–"), it.maxFaultKa ? percent(duty(it)) : "–"] : []),
    ],
    tone: duty(it) > 1 ? "bad" : undefined,
  }));
}

function answerOf(faults: readonly Fault[], highest: Fault, { exceeded }: FaultLevels): string {
  const level = `The highest three-phase fault current is ${ka(highest.ikssKa)}, at bus ${highest.id} (${highest.bus.kv} kV).`;
  const [worst] = faults;
  if (!worst.maxFaultKa) return level;
  const against = `bus ${worst.id}, with ${ka(worst.ikssKa)} against ${worst.maxFaultKa} kA`;
  if (exceeded.length > 0) {
    return `The switchgear's rating is exceeded at ${counted(exceeded.length, "bus", "buses")}, most at ${against}. ${level}`;
  }
  return `${level} The stated ratings hold; the nearest is at ${against}.`;
}

/** The report on a network's fault levels. */
export function shortCircuitReport(network: Network, result: FaultLevels, warnings: readonly string[]): Report {
  const faults = result.buses
    .flatMap(({ ikssKa, ...rest }): Fault[] =>
      ikssKa === null ? [] : [{ ...rest, ikssKa, bus: network.buses[busIndex(network, rest.id)] }],
    )
    .sort((a, b) => b.ikssKa - a.ikssKa);
  const highestByKv = new Map(faults.toReversed().map((it) => [it.bus.kv ?? 0, it]));
  const figures = [...highestByKv]
    .sort(([a], [b]) => b - a)
    .slice(0, 6)
    .map(([kv, it]) => ({ label: `Highest at ${kv} kV`, value: ka(it.ikssKa), note: `bus ${it.id}` }));
  const byDuty = faults.toSorted((a, b) => duty(b) - duty(a));
  const currents = new Map(faults.map((it) => [it.id, it.ikssKa]));
  const state = {
    shade: { unit: "kA", of: currents.get.bind(currents) },
    markers: [{ name: "Rating exceeded", colour: "limit", buses: result.exceeded } as const],
  };
  return withReadableIds(network, {
    title: network.name,
    subject: "Short circuit, IEC 60909 maximum",
    answer: answerOf(byDuty, faults[0], result),
    summary: [...notices(warnings), { kind: "figures", figures }, ...faultTable(byDuty, BRIEF_ROWS)],
    sections: () => [
      { title: "The network", parts: [diagram(network, "Buses by their initial three-phase fault current.", state)] },
    ],
  });
}
