import { amount } from "../core/text.js";
import { durationText } from "../core/time-left.js";
import type { Kind } from "../server/records.js";

export const KINDS: Readonly<Record<Kind, { title: string; question: string; bring: string; example: string }>> = {
  park: {
    title: "Transformer size",
    question: "Which transformer does this site need, with its batteries, PV and chargers under control?",
    bring: "a meter export (CSV, XLSX, NEM12 or Green Button), charging sessions or a URDB rate",
    example: "Example factory",
  },
  grid: {
    title: "Network capacity",
    question: "What can this network carry, and what is the cheapest way to reinforce it?",
    bring: "a network (MATPOWER, PSS/E, CGMES, pandapower or YAML), alone or with a year of load",
    example: "Example network",
  },
  sso: {
    title: "Oscillation",
    question: "Will a wind or solar plant oscillate after an outage, and what stops it?",
    bring: "a recording (COMTRADE or CSV) or a network",
    example: "Example wind farms",
  },
};

export function size(bytes: number): string {
  return bytes < 2 ** 20 ? `${amount(Math.ceil(bytes / 1024))} kB` : `${amount(bytes / 2 ** 20, 1)} MB`;
}

export function moment(time: string): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function duration(from: string, to?: string): string {
  const seconds = Math.max(0, ((to ? Date.parse(to) : Date.now()) - Date.parse(from)) / 1000);
  return to && seconds < 10 ? `${amount(seconds, 1)} s` : durationText(seconds);
}
