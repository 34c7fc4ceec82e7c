import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Fault, Study } from "../../server/records.js";
import { STUDY_FILE } from "../../server/vocabulary.js";
import type { Check } from "../../server/work/check.js";
import { faultOf, get, send, upload } from "../api.js";
import type { Form } from "../form/context.js";
import { dataOf, withValue } from "../form/edit.js";
import { inlineText, isValues, type Path, type Schema, type Values, valueAt } from "../form/schema.js";
import { type Loaded, useLoad } from "../hooks.js";

/** A study while it is edited. Its YAML text is the one truth, which the form and the text editor both change. */
export interface Draft {
  readonly study: Study;
  readonly schema: Schema;
  readonly text: string;
  /** Absent while the text is not valid YAML. */
  readonly data?: Values;
  readonly form: Form;
  readonly check: Loaded<Check>;
  readonly isSaved: boolean;
  readonly saveFault?: Fault;
  /** Counts the changes to files other than the study's own. */
  readonly filesVersion: number;
  setText(text: string): void;
  /** Resolves when the server has the latest text. */
  save(): Promise<void>;
  /** Changes the study's files on the server, and takes up what they then are. */
  changeFiles(change: () => Promise<unknown>, replacedText?: string): Promise<void>;
}

const SAVE_AFTER_MS = 350;

export function useDraft(opened: { study: Study; text: string; schema: Schema }): Draft {
  const { id } = opened.study;
  const [study, setStudy] = useState(opened.study);
  const [text, showText] = useState(opened.text);
  const [saved, setSaved] = useState<{ text: string; fault?: Fault }>({ text });
  const [filesVersion, setFilesVersion] = useState(0);
  const live = useRef({
    text,
    saved: text,
    name: study.name,
    revision: study.revision,
    turn: Promise.resolve(),
  }).current;
  const data = useMemo(() => dataOf(text), [text]);

  const setText = (next: string): void => {
    live.text = next;
    showText(next);
  };
  const write = async (): Promise<void> => {
    const { text } = live;
    const name = String(Object(dataOf(text)).name ?? "")
      .trim()
      .slice(0, 200);
    if (text !== live.saved) {
      const latest = await upload(id, STUDY_FILE, text, live.revision);
      live.revision = latest.revision;
      setStudy(latest);
    }
    live.saved = text;
    if (name && name !== live.name) setStudy(await send<Study>("PATCH", `studies/${id}`, { name }));
    live.name = name;
    setSaved({ text });
  };
  const save = (): Promise<void> => {
    const written = live.turn.then(write);
    live.turn = written.catch((error: unknown) => setSaved({ text: live.saved, fault: faultOf(error) }));
    return written;
  };
  useEffect(() => {
    const timer = setTimeout(save, SAVE_AFTER_MS);
    return () => clearTimeout(timer);
  }, [text]);
  useEffect(() => {
    const warn = (event: Event): unknown => live.text !== live.saved && event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => {
      removeEventListener("beforeunload", warn);
      if (live.text !== live.saved) save();
    };
  }, []);

  const check = useLoad([saved.text, filesVersion], () => get<Check>(`studies/${id}/check`));
  const values = isValues(data) ? data : undefined;
  return {
    ...{ study, text, check, filesVersion, setText, save },
    schema: opened.schema,
    data: values,
    isSaved: saved.text === text,
    saveFault: saved.fault,
    form: {
      name: "study",
      faults: check.value?.faults ?? [],
      files: study.files
        .map(({ name }) => name)
        .filter((name) => name !== STUDY_FILE && !name.endsWith(".schema.json")),
      currency: inlineText(values?.currency ?? valueAt(values, ["economics", "currency"])) || undefined,
      set: (path: Path, value: unknown): void => setText(withValue(live.text, path, value)),
    },
    async changeFiles(change: () => Promise<unknown>, replacedText?: string): Promise<void> {
      await change().finally(async () => {
        setStudy(await get<Study>(`studies/${id}`));
        setFilesVersion((version) => version + 1);
      });
      if (replacedText !== undefined) setText(replacedText);
    },
  };
}
