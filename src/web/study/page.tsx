import type { VNode } from "preact";
import type { Kind, Study } from "../../server/records.js";
import { STUDY_FILE } from "../../server/vocabulary.js";
import { get, request, studyFile } from "../api.js";
import { FormContext } from "../form/context.js";
import type { Schema } from "../form/schema.js";
import { useLoad, useTitle } from "../hooks.js";
import { Explorer } from "../oscillation/explorer.js";
import { RunList } from "../runs/list.js";
import { Button, FaultNotice, Waiting } from "../ui.js";
import { KINDS } from "../words.js";
import { textOf } from "./create.js";
import { DataTab } from "./data.js";
import { type Draft, useDraft } from "./draft.js";
import { FormTab, TextTab } from "./editors.js";
import { RunPanel } from "./run-panel.js";

interface Tab {
  readonly title: string;
  readonly View: (props: { draft: Draft }) => VNode;
  /** Takes the page's whole width, without the panel that starts runs. */
  readonly isWide?: boolean;
}

const COMMON: Readonly<Record<string, Tab>> = {
  data: { title: "Data", View: DataTab },
  form: { title: "Study", View: FormTab },
  text: { title: "YAML", View: TextTab },
  runs: { title: "Runs", View: ({ draft }) => <RunList study={draft.study.id} /> },
};

const tabsOf = (kind: Kind): Readonly<Record<string, Tab>> =>
  kind === "sso" ? { explore: { title: "Explore", View: Explorer, isWide: true }, ...COMMON } : COMMON;

function Editor({ opened, tab }: { opened: Parameters<typeof useDraft>[0]; tab?: string }): VNode {
  const draft = useDraft(opened);
  const { id, kind, name } = draft.study;
  useTitle(name);
  const tabs = Object.entries(tabsOf(kind));
  const [current, { View, isWide }] = tabs.find(([key]) => key === tab) ?? tabs[0];
  return (
    <FormContext.Provider value={draft.form}>
      <header class="heading">
        <div>
          <p class="subject">{KINDS[kind].title}</p>
          <h1>{name}</h1>
        </div>
        <span class="muted" role="status">
          {draft.saveFault ? "Not saved" : draft.isSaved ? "Saved" : "Saving…"}
        </span>
        {draft.saveFault && <Button onClick={() => draft.save().catch(() => {})}>Save again</Button>}
      </header>
      <FaultNotice fault={draft.saveFault} />
      <nav class="tabs" aria-label="Study">
        {tabs.map(([key, { title }]) => (
          <a key={key} href={`#/studies/${id}/${key}`} aria-current={key === current ? "page" : undefined}>
            {title}
          </a>
        ))}
      </nav>
      <div class={isWide ? undefined : "split"}>
        <div>
          <View draft={draft} />
        </div>
        <aside hidden={isWide}>
          <RunPanel draft={draft} />
        </aside>
      </div>
    </FormContext.Provider>
  );
}

export function StudyPage({ id, tab }: { id: string; tab?: string }): VNode {
  const opened = useLoad(id, async () => {
    const study = await get<Study>(`studies/${id}`);
    const hasText = study.files.some(({ name }) => name === STUDY_FILE);
    const [schema, text] = await Promise.all([
      get<Schema>(`schemas/${study.kind}`),
      hasText ? request(studyFile(id, STUDY_FILE)).then(textOf) : "",
    ]);
    return { study, schema, text };
  });
  return opened.value ? <Editor opened={opened.value} tab={tab} /> : <Waiting fault={opened.fault} />;
}
