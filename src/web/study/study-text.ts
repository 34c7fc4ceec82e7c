import type { Fault, Study } from "../../server/records.js";
import { STUDY_FILE } from "../../server/vocabulary.js";
import { ApiError, faultOf, get, request, send, studyFile, upload } from "../api.js";
import { dataOf } from "../form/edit.js";
import { textOf } from "./create.js";

/** A study and its text as the server has them. */
export interface Stored {
  readonly study: Study;
  readonly text: string;
}

/** What the browser keeps of an edit until the server has it. */
interface Unsaved {
  readonly version: 1;
  readonly base: Stored;
  readonly text: string;
}

const KEY = "headroom-unsaved-";
/** Part of each key, so that two windows keep their edits of one study apart. */
const WINDOW_ID = Math.random().toString(36).slice(2);
const SAVE_AFTER_MS = 350;
const RETRY_MS = 2000;
const MAX_UNDO = 100;

/** The window gets this event whenever a text or its state changes. */
export const EDITED = "headroom-edited";

async function fetchStored(id: string): Promise<Stored> {
  // The revision is read first: if the text is then a later one, the next save finds that out.
  const study = await get<Study>(`studies/${id}`);
  const hasText = study.files.some(({ name }) => name === STUDY_FILE);
  return { study, text: hasText ? await request(studyFile(id, STUDY_FILE)).then(textOf) : "" };
}

/** A study's YAML while it is edited. It outlives its page and a reload, and is saved as soon as the server answers. */
export class StudyText {
  /** Why the latest save failed. */
  fault?: Fault;
  /** A version that was saved elsewhere since this one was loaded. The user chooses between the two. */
  conflict?: Stored;
  /** Counts this window's changes to the study's other files. */
  filesVersion = 0;
  readonly history: string[] = [];
  /** The keys of edits that earlier visits left unsaved. Each is resumed when the one before it is saved. */
  readonly leftOver: string[] = [];
  private turn: Promise<unknown> = Promise.resolve();
  private timer?: number;

  constructor(
    public base: Stored,
    public text = base.text,
  ) {}

  get isSaved(): boolean {
    return this.text === this.base.text;
  }

  /** Without `isStep` the change joins the previous step of the undo history. */
  edit(text: string, isStep = true): void {
    if (text === this.text) return;
    if (isStep && this.history.push(this.text) > MAX_UNDO) this.history.shift();
    this.text = text;
    this.saveIn(SAVE_AFTER_MS);
    this.changed();
  }

  undo(): void {
    this.edit(this.history.pop() ?? this.text, false);
  }

  /** Ends a conflict. Undo brings back the version that was not chosen. */
  resolve(keep: "mine" | "theirs"): void {
    if (!this.conflict) return;
    const [chosen, other] = keep === "mine" ? [this.text, this.conflict.text] : [this.conflict.text, this.text];
    this.history.push(other);
    [this.base, this.text, this.conflict, this.fault] = [this.conflict, chosen, undefined, undefined];
    this.saveIn(0);
    this.changed();
  }

  /** Gives up an edit that cannot be saved. */
  discard(): void {
    this.edit(this.base.text);
    this.fault = undefined;
    this.changed();
  }

  /** Resolves when the server has the latest text. */
  save(): Promise<void> {
    return this.inTurn(async () => {
      try {
        await this.write();
        this.fault = undefined;
      } catch (error) {
        this.fault = faultOf(error);
        if (error instanceof ApiError && (error.status === 0 || error.status >= 500)) this.saveIn(RETRY_MS);
        throw error;
      }
    });
  }

  /** Loads changes made elsewhere, unless they conflict with an edit here. */
  refresh(): Promise<void> {
    return this.inTurn(async () => this.merge(await fetchStored(this.base.study.id)));
  }

  saveIn(ms: number): void {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.save().catch(() => {}), ms);
  }

  /** Takes over the next edit that was left unsaved. If another was saved meanwhile, the user chooses between them. */
  resume(): void {
    const key = this.leftOver.shift();
    if (key === undefined) return;
    const json = localStorage.getItem(key);
    if (json) {
      ({ base: this.base, text: this.text } = JSON.parse(json) as Unsaved);
      localStorage.removeItem(key);
      this.saveIn(0);
    }
    this.changed();
  }

  private merge(latest: Stored): void {
    if (this.isSaved) this.edit(latest.text);
    const isOther = latest.text !== this.base.text && latest.text !== this.text;
    this.conflict = isOther ? latest : undefined;
    if (!isOther) this.base = latest;
  }

  private async write(): Promise<void> {
    const { text, base } = this;
    if (this.isSaved) return;
    const { id, revision } = base.study;
    try {
      this.base = { text, study: await upload(id, STUDY_FILE, text, revision) };
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 412)) throw error;
      this.merge(await fetchStored(id));
      if (this.conflict) throw error;
      return this.write();
    }
    const name = String(Object(dataOf(text)).name ?? "")
      .trim()
      .slice(0, 200);
    if (!name || name === base.study.name) return;
    await send<Study>("PATCH", `studies/${id}`, { name });
    this.base = { text, study: { ...this.base.study, name } };
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.turn.then(work).finally(() => this.changed());
    this.turn = done.catch(() => {});
    return done;
  }

  private changed(): void {
    dispatchEvent(new Event(EDITED));
    const key = `${KEY}${this.base.study.id}-${WINDOW_ID}`;
    if (this.isSaved) {
      localStorage.removeItem(key);
      this.resume();
    } else {
      const unsaved: Unsaved = { version: 1, base: this.base, text: this.text };
      localStorage.setItem(key, JSON.stringify(unsaved));
    }
  }
}

/** The texts that this window has opened, by study. */
export const studyTexts = new Map<string, StudyText>();

export async function openStudyText(id: string): Promise<StudyText> {
  const open = studyTexts.get(id);
  if (open) {
    // An unsaved edit can be worked on while the server is away.
    await open.refresh().catch((error: unknown) => open.isSaved && Promise.reject(error));
    return open;
  }
  const opened = new StudyText(await fetchStored(id));
  studyTexts.set(id, opened);
  return opened;
}

/** Goes on saving the edits that an earlier visit could not. */
export function resumeUnsaved(): void {
  for (const [key, json] of Object.entries<string>(localStorage).filter(([name]) => name.startsWith(KEY))) {
    const { base }: Unsaved = JSON.parse(json);
    const source = studyTexts.get(base.study.id) ?? new StudyText(base);
    source.leftOver.push(key);
    studyTexts.set(base.study.id, source);
  }
  for (const source of studyTexts.values()) source.resume();
}
