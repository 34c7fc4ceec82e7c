import {
  Composer,
  CST,
  type Document,
  type ErrorCode,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Node,
  Parser,
} from "yaml";
import { InputError, type Place } from "../core/errors.js";
import { amount, quoted } from "../core/text.js";

const MAX_DEPTH = 64;
/** Counted with every alias expanded. */
const MAX_VALUES = 500_000;

export interface YamlTree {
  readonly document: Document;
  placeAt(offset: number): Place;
}

const SPACE_AFTER_COLON = 'Put a space after each key\'s colon, line keys up, and quote text that has ": " in it.';
const REMEDIES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "Indent with spaces.",
  BAD_DQ_ESCAPE: "Write a path with forward slashes, or without the double quotes.",
  BLOCK_AS_IMPLICIT_KEY: SPACE_AFTER_COLON,
  MULTILINE_IMPLICIT_KEY: SPACE_AFTER_COLON,
};

/** Faults of a line that the library reports by their consequences. JSON may be indented by tabs. */
const LINE_FAULTS: readonly (readonly [line: RegExp, cause: string, remedy: string])[] = [
  [/^ *\t\s*[-\p{L}]/u, "Tabs are not allowed as indentation", "Indent with spaces."],
  [/^\s*\/[/*]/, "A comment does not begin with a slash", "Begin it with #, or remove it."],
];

/** Sizes and prices that run into thousands, where 1.200 may mean 1200 or 1.2. */
const LARGE_KEY = /^(?!.*(PerK|Loss|Load))(cost(PerSite)?|kva|kw|\w+(Cost|Kwh?|PerMonth)|(minimum|maxKwh)PerYear)$/;
const DOTTED_THOUSANDS = /^[1-9]\d{0,2}\.\d\d0$/;

/** Restores the line breaks, spaces and list dashes of YAML pasted from a word processor or web page. */
function plainTypography(text: string): string {
  return text
    .replace(/\r(?!\n)/g, "\n")
    .replace(/^```\w*\r?$/gm, "")
    .replace(/[\u200b\u2060]/g, "")
    .replace(/^(\p{Zs}*)[–—•](?=\s)/gmu, "$1-")
    .replace(/\p{Zs}{2,}|[^\P{Zs} ]/gu, (spaces, at: number, all: string) => {
      const isInName = /[\p{L}\p{N}.]/u.test(all[at - 1] ?? "") && /[\p{L}\p{N}(]/u.test(all[at + spaces.length] ?? "");
      return isInName ? spaces : " ".repeat(spaces.length);
    });
}

function tooDeep(place: Place): InputError {
  return new InputError(`The file nests more than ${MAX_DEPTH} levels deep.`, "Check its brackets and aliases.", place);
}

function tooMany(place: Place): InputError {
  return new InputError(`With its aliases, the file has over ${amount(MAX_VALUES)} values.`, "Reduce its size.", place);
}

/** Runs the library's lexer, parser and composer, and stops at the first error instead of collecting them all. */
function compose(text: string, lineCounter: LineCounter, placeAt: YamlTree["placeAt"]): Document {
  let firstError: InputError | undefined;
  const refuse = (offset: number, message: string, remedy = "Check the indentation, brackets and quotes."): never => {
    const line = text.slice(text.lastIndexOf("\n", offset - 1) + 1).split("\n", 1)[0];
    const [, cause = message, cure = remedy] = LINE_FAULTS.find(([pattern]) => pattern.test(line)) ?? [];
    firstError ??= new InputError(`This is not valid YAML: ${cause.slice(0, 200)}.`, cure, placeAt(offset));
    throw firstError;
  };
  const parser = new Parser(lineCounter.addNewLine);
  lineCounter.addNewLine(0);
  function* tokens(): Generator<CST.Token> {
    let scalars = 0;
    for (const lexeme of new Lexer().lex(text)) {
      // A value may come with a key.
      if (lexeme === CST.SCALAR && ++scalars > 2 * MAX_VALUES) throw tooMany(placeAt(parser.offset));
      for (const token of parser.next(lexeme))
        yield token.type === "error" ? refuse(token.offset, token.message) : token;
      if (parser.stack.length > MAX_DEPTH + 2) throw tooDeep(placeAt(parser.offset));
    }
    yield* parser.end();
  }
  type ErrorPosition = number | number[] | { offset: number };
  const onError = (at: ErrorPosition, code: ErrorCode, message: string, isWarning?: boolean): void => {
    const offset = typeof at === "number" ? at : "offset" in at ? at.offset : at[0];
    if (!isWarning) refuse(offset, message, REMEDIES[code]);
  };
  const composer = new Composer({ schema: "core", merge: true, uniqueKeys: false, logLevel: "error" });
  Object.assign(composer, { onError });
  let found: Document | undefined;
  const isEmpty = ({ contents }: Document): boolean => !contents || (isScalar(contents) && contents.value === null);
  for (const document of composer.compose(tokens(), true, text.length)) {
    if (!found || isEmpty(found)) found = document;
    else if (!isEmpty(document)) {
      throw new InputError("A second document begins here.", "Give each its own file.", placeAt(document.range[0]));
    }
  }
  return found as Document;
}

/** Expands aliases, checks the keys, and strips typographic quotes. */
function resolveTree({ document, placeAt }: YamlTree): void {
  const anchors = new Map<string, Node>();
  let values = 0;
  const placeOf = (node: unknown): Place => placeAt((node as Node | null)?.range?.[0] ?? 0);
  const refuse = (node: unknown, problem: string, remedy: string): never => {
    throw new InputError(problem, remedy, placeOf(node));
  };
  const resolveNode = (given: unknown, depth: number): Node | null => {
    const node = isAlias(given)
      ? (anchors.get(given.source) ??
        refuse(given, `No anchor ${quoted(given.source)} comes before this alias.`, "Quote text that begins with *."))
      : (given as Node | null);
    if (depth > MAX_DEPTH) throw tooDeep(placeOf(given));
    if (node?.anchor) {
      anchors.set(node.anchor, node);
      node.anchor = undefined;
    }
    if (isScalar(node) && node.type === "PLAIN" && typeof node.value === "string")
      node.value = node.value.replace(/^[“”„‘’‚«](.*)[“”‘’»]$/, "$1");
    // Dividing by a number this small overflows.
    if (isScalar(node) && typeof node.value === "number" && Math.abs(node.value) < 1e-100) node.value = 0;
    if (isSeq(node)) node.items = node.items.map((item) => value(item, depth + 1));
    if (!isMap(node)) return node;
    const names = new Set<string>();
    for (const pair of node.items) {
      const key = resolveNode(pair.key, depth + 1);
      if (!isScalar(key)) return refuse(key ?? node, "A key must be a name.", "Check the brackets and colons.");
      const [name, inner] = [String(key.value), value(pair.value, depth + 1)];
      if (typeof key.value === "symbol" || name === "<<") {
        if (!(isSeq(inner) ? inner.items : [inner]).every(isMap))
          refuse(key, "`<<` can only merge keys and values.", "Give it the alias of a set of keys.");
      } else if (names.has(name)) refuse(key, `The key ${quoted(name)} comes twice.`, "Keep one of them.");
      if (isScalar(inner) && DOTTED_THOUSANDS.test(inner.source ?? "") && LARGE_KEY.test(name)) {
        const remedy = `Write ${inner.source?.replace(".", "")} or ${Number(inner.source)}.`;
        refuse(inner, `\`${name}\` is ${inner.source}, whose point may be a decimal or a thousands separator.`, remedy);
      }
      names.add(name);
      [pair.key, pair.value] = [key, inner];
    }
    return node;
  };
  const value = (given: unknown, depth: number): Node | null => {
    if (++values > MAX_VALUES) throw tooMany(placeOf(given));
    return resolveNode(given, depth);
  };
  document.contents = value(document.contents, 0);
}

/** The one document of a file, with its aliases still in it. */
export function parseWithAliases(text: string, file: string): YamlTree {
  if (text.includes("\0")) throw new InputError("This is not a text file.", "Give YAML or JSON.", { file });
  const lineCounter = new LineCounter();
  const placeAt = (offset: number): Place => ({ file, line: lineCounter.linePos(offset).line });
  return { document: compose(plainTypography(text), lineCounter, placeAt), placeAt };
}

/** Parses YAML or JSON into a tree without aliases, in which every key is a single value and comes once. */
export function parseTree(text: string, file: string): YamlTree {
  const tree = parseWithAliases(text, file);
  resolveTree(tree);
  return tree;
}
