import { type Complex, complex, conj, mul, norm } from "../../numerics/complex.js";
import { type DynamicCircuit, GROUND } from "../circuit.js";
import type { BlockPattern } from "./block-pattern.js";

/** An unknown, and its weight in the voltage across an element's resistance and reactance. */
type End = { readonly at: number; readonly weight: Complex };

/** The ends of each element. The voltage across the c-th of `capacitors` is the unknown after the nodes and c others. */
export function endsOf(circuit: DynamicCircuit, capacitors: readonly number[]): End[][] {
  const unknownOf = new Map(capacitors.map((k, c) => [k, circuit.size + c]));
  return circuit.elements.map(({ from, to, fromWeight, toWeight }, k) =>
    [
      { at: from, weight: fromWeight },
      { at: to, weight: complex(-toWeight) },
      { at: unknownOf.get(k) ?? GROUND, weight: complex(-1) },
    ].filter(({ at }) => at !== GROUND),
  );
}

/** Each pair of an element's ends, once. */
export const pairsOf = (ends: readonly End[]): [End, End][] =>
  ends.flatMap((end, k) => (k === 1 || ends.length === 3 ? [[ends.at(k - 1) as End, end]] : []));

/** Records of `words` integers each: some integers, and at the end some numbers. */
function packed(records: readonly { integers: number[]; numbers: number[] }[], words: number): Int32Array {
  const list = new Int32Array(words * records.length);
  const asNumbers = new Float64Array(list.buffer);
  for (const [k, { integers, numbers }] of records.entries()) {
    list.set(integers, words * k);
    asNumbers.set(numbers, (words * (k + 1)) / 2 - numbers.length);
  }
  return list;
}

export const GROUNDED_WORDS = 4;
export const LINK_WORDS = 14;

/** The lists from which the kernels of `assembly/stamps.ts` add the elements to the matrix. */
export function stampLists(
  elements: readonly End[][],
  pattern: BlockPattern,
): Record<"grounded" | "links", Int32Array> {
  const block = (row: End, column: End): number => pattern.address(row.at, column.at);
  const grounded = elements.flatMap(([end, other], k) =>
    end && !other ? [{ integers: [8 * k, block(end, end)], numbers: [norm(end.weight)] }] : [],
  );
  const links = elements.flatMap((ends, k) =>
    pairsOf(ends).map(([i, j]) => {
      const { re, im } = mul(conj(i.weight), j.weight);
      // Of three ends each is in two pairs, and adds to its diagonal in one.
      const numbers = [norm(i.weight), ends.length === 3 ? 0 : norm(j.weight), re, im];
      return { integers: [8 * k, block(i, i), block(j, j), block(i, j), block(j, i)], numbers };
    }),
  );
  return { grounded: packed(grounded, GROUNDED_WORDS), links: packed(links, LINK_WORDS) };
}
