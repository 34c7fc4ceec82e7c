/** A spreadsheet saves every row that was ever formatted, which may be a million under the data. */
export function withoutEmptyEnd(text: string): string {
  let end = text.length;
  while (end > 0 && ",;\t\r\n \0".includes(text[end - 1])) end--;
  const lineEnd = text.indexOf("\n", end);
  return lineEnd < 0 ? text : text.slice(0, lineEnd + 1);
}
