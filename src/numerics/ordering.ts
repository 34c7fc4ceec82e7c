/** An elimination order and the sparsity pattern of the factors, fill-in included. */
export interface Elimination {
  /** The position of each vertex in the order. */
  readonly placeOf: Int32Array;
  /** Row `k` of the upper factor has entries in `column[start[k]]` up to `column[start[k + 1]]`, ascending. */
  readonly start: Int32Array;
  readonly column: Int32Array;
}

/** The index of entry (`i`, `j`), in elimination order, among the diagonal, then the upper and the lower triangle. */
export function entryIndex(start: Int32Array, column: Int32Array, i: number, j: number): number {
  if (i === j) return i;
  return start.length - 1 + column.indexOf(Math.max(i, j), start[Math.min(i, j)]) + (i > j ? column.length : 0);
}

/**
 * Minimum-degree order (Tinney's scheme 2): always eliminate the vertex with the fewest neighbours, and join those
 * neighbours to each other. A tree has no fill-in. Returns `undefined` when a factorisation would take more than
 * `maxWork` block products. A vertex counts as having `delayOf` more neighbours, at most `size`, which puts it last.
 */
export function minimumDegree(
  size: number,
  edges: Iterable<readonly [number, number]>,
  maxWork = Infinity,
  delayOf: (vertex: number) => number = () => 0,
): Elimination | undefined {
  const neighbours = Array.from({ length: size }, () => new Set<number>());
  for (const [a, b] of edges) {
    if (a === b) continue;
    neighbours[a].add(b);
    neighbours[b].add(a);
  }
  // A vertex is queued again whenever its degree may have changed; stale entries are skipped.
  const queues: number[][] = [];
  const heads = new Int32Array(2 * size + 1);
  const rank = (vertex: number): number => neighbours[vertex].size + Math.min(size, delayOf(vertex));
  let least = 0;
  const enqueue = (vertex: number): void => {
    const degree = rank(vertex);
    queues[degree] ??= [];
    queues[degree].push(vertex);
    least = Math.min(least, degree);
  };
  for (let vertex = 0; vertex < size; vertex++) enqueue(vertex);

  const placeOf = new Int32Array(size).fill(-1);
  const start = new Int32Array(size + 1);
  const later: number[] = [];
  for (let place = 0, work = 0; place < size; ) {
    while (heads[least] >= (queues[least]?.length ?? 0)) least++;
    const vertex = queues[least][heads[least]++];
    if (placeOf[vertex] >= 0 || rank(vertex) !== least) continue;
    work += neighbours[vertex].size ** 2;
    if (work > maxWork) return undefined;
    const clique = [...neighbours[vertex]];
    for (const a of clique) {
      neighbours[a].delete(vertex);
      for (const b of clique) if (a !== b) neighbours[a].add(b);
      enqueue(a);
      later.push(a);
    }
    placeOf[vertex] = place++;
    start[place] = later.length;
  }
  const column = new Int32Array(later).map((vertex) => placeOf[vertex]);
  for (let k = 0; k < size; k++) column.subarray(start[k], start[k + 1]).sort();
  return { placeOf, start, column };
}
