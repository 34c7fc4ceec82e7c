import { basename, dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { InputError } from "../../../core/errors.js";
import { amount } from "../../../core/text.js";
import { decodeText, MEGABYTE, namesBeside, namesIn, readInput } from "../../files.js";
import type { CimDocument } from "./rdf.js";

/** Of all of a model's files together, unpacked. */
const MAX_BYTES = 400 * MEGABYTE;
const MAX_FILES = 1000;
const MAX_NESTING = 3;
/** A file's header stands within this many bytes of its start. */
const HEADER_BYTES = 32 * 1024;

const PART = /\.(xml|zip)$/i;
const PROFILE_NAME = /(?<![A-Za-z])(EQ|SSH|TP|SV)(?![A-Za-z])/;
const BOUNDARY_NAME = /BD|boundary/i;
/** macOS adds a hidden twin of each file to an archive. */
const isPart = (name: string): boolean => PART.test(name) && !basename(name).startsWith(".");

const headerOf = ({ bytes }: CimDocument): string => decodeText(bytes.subarray(0, HEADER_BYTES));
const isCim = (document: CimDocument): boolean => /<\w+:RDF\s[^>]*(TC57|ucaiug)/.test(headerOf(document));
const modelId = (document: CimDocument): string | undefined =>
  /:FullModel\s+\w+:about=["']([^"']+)/.exec(headerOf(document))?.[1];

/** Leaves out other XML files. One that is named like a profile is refused, since the model would be another without it. */
function cimDocuments<T extends CimDocument>(documents: readonly T[]): T[] {
  const damaged = documents.find((it) => PROFILE_NAME.test(basename(it.file)) && !/<\w+:RDF\s/.test(headerOf(it)));
  if (!damaged) return documents.filter(isCim);
  throw new InputError("This file is named like a CGMES profile, but holds no RDF.", "Copy it again, or remove it.", {
    file: damaged.file,
  });
}

/** The time of an SSH, TP or SV file. Equipment and boundary files serve many times. */
function scenarioTime(document: CimDocument): string | undefined {
  const header = headerOf(document);
  const isState = /Model\.profile>[^<]*\/(SteadyStateHypothesis|StateVariables|Topology)[/-]/.test(header);
  return isState ? /Model\.scenarioTime>([^<]+)/.exec(header)?.[1] : undefined;
}

/** An XML file, and the file on disk that holds it: itself or a ZIP archive. */
export interface StoredDocument extends CimDocument {
  readonly source: string;
}

/** Reads XML files and ZIP archives of them, within the limits for one model. */
class Unpacker {
  private bytes = 0;
  private files = 0;

  async read(file: string): Promise<StoredDocument[]> {
    const bytes = await readInput(file, MAX_BYTES);
    this.count(file, /\.zip$/i.test(file) ? 0 : bytes.length);
    return this.unpack({ file, bytes }, 0).map((document) => ({ ...document, source: file }));
  }

  /** The CIM files of each of `files`. */
  async readAll(files: readonly string[]): Promise<StoredDocument[][]> {
    const found: StoredDocument[][] = [];
    for (const file of files.toSorted()) found.push(cimDocuments(await this.read(file)));
    return found;
  }

  private unpack(document: CimDocument, depth: number): CimDocument[] {
    const { file, bytes } = document;
    if (!/\.zip$/i.test(file)) return [document];
    if (depth === MAX_NESTING)
      throw new InputError(`ZIP archives are nested more than ${MAX_NESTING} deep.`, "Unpack them.", { file });
    let entries: Record<string, Uint8Array>;
    try {
      entries = unzipSync(bytes, {
        filter: ({ name, size, originalSize }) => isPart(name) && this.count(file, Math.max(size, originalSize)),
      });
    } catch (error) {
      if (error instanceof InputError) throw error;
      throw new InputError(
        "This ZIP archive cannot be unpacked.",
        "Unpack it with another program, or copy it again.",
        { file },
      );
    }
    return Object.entries(entries).flatMap(([name, bytes]) =>
      this.unpack({ file: `${file}/${name}`, bytes }, depth + 1),
    );
  }

  private count(file: string, bytes: number): true {
    this.bytes += bytes;
    if (this.bytes <= MAX_BYTES && ++this.files <= MAX_FILES) return true;
    const limit =
      this.bytes > MAX_BYTES ? `${amount(MAX_BYTES / MEGABYTE)} MB when unpacked` : `${amount(MAX_FILES)} files`;
    throw new InputError(`A CGMES model may have ${limit}.`, "Keep one case in a folder or ZIP archive of its own.", {
      file,
    });
  }
}

/**
 * The files of the model at `path`: all that a folder or a ZIP archive holds. One profile, zipped or not, stands for
 * itself and the single profiles beside it, less those of another scenario time. A boundary set that the model depends on
 * may lie beside it.
 */
export async function documentsAt(path: string): Promise<StoredDocument[]> {
  const unpacker = new Unpacker();
  const inFolder = await namesIn(path);
  const own = inFolder
    ? (await unpacker.readAll(inFolder.filter(isPart).map((name) => join(path, name)))).flat()
    : await unpacker.read(path);
  const named = own.length === 1 ? own : cimDocuments(own);
  if (named.length === 0) {
    throw new InputError("This holds no CGMES files.", "Give the XML files of a model: EQ, SSH, and any others.", {
      file: path,
    });
  }
  if (inFolder || !isCim(named[0])) return named;

  const beside = (await namesBeside(path)).filter((name) => isPart(name) && name !== basename(path));
  const readBeside = (names: string[]): Promise<StoredDocument[][]> =>
    unpacker.readAll(names.map((name) => join(dirname(path), name)));
  const time = scenarioTime(named[0]);
  const others = await readBeside(named.length === 1 ? beside : []);
  const profiles = others.flatMap((it) =>
    it.length === 1 && (!time || (scenarioTime(it[0]) ?? time) === time) ? it : [],
  );
  const documents = [...named, ...profiles];
  const missing = new Set(
    documents.flatMap((it) =>
      [...headerOf(it).matchAll(/DependentOn\s+\w+:resource=["']([^"']+)/g)].map(([, id]) => id),
    ),
  );
  for (const document of documents) missing.delete(modelId(document) ?? "");
  if (missing.size === 0) return documents;
  const boundaries = named.length === 1 ? others : await readBeside(beside.filter((name) => BOUNDARY_NAME.test(name)));
  const needed = boundaries.filter((set) => set.some((it) => missing.has(modelId(it) ?? ""))).flat();
  return [...documents, ...needed.filter((it) => BOUNDARY_NAME.test(it.file.slice(dirname(path).length)))];
}
