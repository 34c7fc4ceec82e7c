import { parseDocument, visit } from "yaml";

const baseName = (path: string): string => path.replace(/^.*[/\\]/, "");

/**
 * A study whose paths, such as `data/meter.csv`, name the uploaded `files`, which all stand in one folder.
 * Two paths that end in the same name are left for the user to correct.
 */
export function withoutFolders(text: string, files: readonly string[]): string {
  const found: { path: string; start: number; end: number }[] = [];
  visit(parseDocument(text), {
    Scalar(role, { value, range }) {
      if (role === "key" || typeof value !== "string" || !range || !files.includes(baseName(value))) return;
      found.push({ path: value, start: range[0], end: range[1] });
    },
  });
  return found.reduceRight((edited, { path, start, end }) => {
    const name = baseName(path);
    const isAmbiguous = found.some((other) => other.path !== path && baseName(other.path) === name);
    return path === name || isAmbiguous ? edited : edited.slice(0, start) + JSON.stringify(name) + edited.slice(end);
  }, text);
}
