import { useContext } from "preact/hooks";
import type { Kind, Role } from "../../server/records.js";
import type { Service } from "../../server/routes/service.js";
import type { Values } from "../form/schema.js";
import { ServiceContext, useKept } from "../hooks.js";
import type { Draft } from "./draft.js";

/** A command as the studio offers it: on the study, or on one of its files alone. */
export interface Question {
  readonly id: string;
  readonly title: string;
  readonly about: string;
  readonly command: Service["commands"][number];
  /** The options that the question and the study's files settle. */
  readonly preset: Values;
  /** The options to show at once, besides those that are required or set. */
  readonly asks?: readonly string[];
  /** It is tried before the run, to find out which options the file leaves it needing. */
  readonly isTried?: boolean;
  readonly readsStudy: boolean;
  /** It is listed without unfolding. */
  readonly isMain: boolean;
}

type FileQuestion = Pick<Question, "id" | "title" | "asks" | "isTried"> &
  Partial<Pick<Question, "about" | "preset">> & { readonly role: Role; readonly command: string };

const FILE_QUESTIONS: readonly FileQuestion[] = [
  {
    ...{ id: "flow", role: "network", command: "grid flow", title: "Solve the power flow" },
    about: "Solves the AC power flow of the state in the network's file.",
  },
  {
    ...{ id: "n-1", role: "network", command: "grid flow", title: "Check N-1", preset: { n1: true } },
    about: "Solves the outage of each line and transformer unit.",
    asks: ["restore"],
  },
  {
    ...{ id: "hosting", role: "network", command: "grid capacity", title: "Find the hosting capacity" },
    about: "Finds the most load and generation that can connect at each bus, in the state in the network's file.",
    asks: ["n1"],
  },
  { id: "faults", role: "network", command: "grid short-circuit", title: "Find short-circuit currents", isTried: true },
  { id: "detect", role: "recording", command: "sso detect", title: "Find oscillations in the recording" },
];

const MAIN = ["park plan", "park capacity", "grid plan", "grid capacity", "sso screen", "sso modes"];

const ASKS: Readonly<Record<string, readonly string[]>> = {
  "park capacity": ["of", "kva"],
  "grid capacity": ["n1", "generationProfile"],
  "sso screen": ["depth"],
  "sso simulate": ["scenario", "durationS"],
  "sso modes": ["scenario"],
  "sso scan": ["bus", "scenario"],
  "sso remedies": ["scenario"],
};

/** The option of a command that a file of some role fills in. */
const FILLED: Readonly<Record<string, readonly [option: string, role: Role]>> = {
  "park run": ["model", "policy"],
  "grid capacity": ["requests", "requests"],
  "sso decide": ["measurement", "measurement"],
};

/** A study with none of these keys only holds files. */
const SUBSTANCE: Readonly<Record<Kind, readonly string[]>> = {
  park: ["kind"],
  grid: ["loads", "otherLoads", "profiles", "simbench"],
  sso: ["farms", "plants", "machines"],
};

export function isBare({ study, data }: Draft): boolean {
  return data !== undefined && !SUBSTANCE[study.kind].some((key) => key in data);
}

/** The study's files of a role, the one that it names as its network first. */
export function filesOf({ roles, data }: Draft, role: Role): string[] {
  const all = Object.entries(roles.value ?? {}).flatMap(([name, its]) => (its === role ? [name] : []));
  const own = role === "network" && all.includes(String(data?.network)) ? [String(data?.network)] : [];
  return [...new Set([...own, ...all])];
}

function questionsOf(draft: Draft, commands: Service["commands"]): Question[] {
  const { kind } = draft.study;
  const filled = (name: string): Values => {
    const [option, role] = FILLED[name] ?? [];
    const file = role && filesOf(draft, role).at(-1);
    return file ? { [option]: file } : {};
  };
  const filesLead = isBare(draft);
  const onFiles = FILE_QUESTIONS.flatMap(({ role, asks = [], ...it }): Question[] => {
    const command = commands.find(({ name }) => name === it.command);
    const [file, another] = filesOf(draft, role);
    if (!command || !file) return [];
    const preset = { file, ...it.preset, ...filled(command.name) };
    const shown = [...(another ? ["file"] : []), ...asks, ...Object.keys(filled(command.name))];
    // The network's file lacks the loads and plants that the study adds, so its verdict is not the study's.
    const isMain = filesLead || role === "recording";
    const title = isMain ? it.title : `${it.title} (network file only)`;
    const about = `${it.about ?? command.about}${isMain ? "" : " What the study adds to that file is left out."}`;
    return [{ ...it, title, about, command, preset, asks: shown, readsStudy: false, isMain }];
  });
  const onStudy = commands
    .filter((command) => command.kind === kind)
    .filter(({ name, argument }) => !argument || !onFiles.some(({ command }) => command.name === name))
    .map((command, i): Question => {
      const { name, about, argument } = command;
      const title = name === "grid capacity" ? "Find the hosting capacity over the year" : command.title;
      const preset = filled(name);
      const hasFile = Object.keys(preset).length > 0;
      const isMain = filesLead ? i === 0 : MAIN.includes(name) || hasFile;
      return { id: name, title, about, command, preset, asks: ASKS[name], readsStudy: !argument, isMain };
    });
  return filesLead ? [...onFiles, ...onStudy] : [...onStudy, ...onFiles];
}

/** The question that the user has chosen, with the options typed for it as YAML. */
export interface Asked {
  readonly all: readonly Question[];
  readonly question: Question;
  readonly text: string;
  choose(id: string, text: string): void;
}

export function useAsked(draft: Draft): Asked {
  const all = questionsOf(draft, useContext(ServiceContext).commands);
  const [{ name, text }, keep] = useKept<{ name?: string; text: string }>(`run-${draft.study.id}`, { text: "" });
  const question = all.find(({ id }) => id === name) ?? all[0];
  return {
    all,
    question,
    text: question.id === name ? text : "",
    choose: (id, next) => keep({ name: id, text: next }),
  };
}
