import type { Circuit } from "./circuit.js";

/** Union-find over `size` items. */
class DisjointSets {
  private readonly parent: Int32Array;

  constructor(size: number) {
    this.parent = new Int32Array(size);
    for (let i = 0; i < size; i++) this.parent[i] = i;
  }

  private root(item: number): number {
    const { parent } = this;
    let at = item;
    while (parent[at] !== at) at = parent[at] = parent[parent[at]];
    return at;
  }

  join(a: number, b: number): void {
    const first = this.root(a);
    const second = this.root(b);
    this.parent[Math.max(first, second)] = Math.min(first, second);
  }

  /** Ends the work. A parent is never above its child, so its entry holds its group's number by then. */
  numbered(): Groups {
    const of = this.parent;
    let count = 0;
    for (let i = 0; i < of.length; i++) of[i] = of[i] === i ? count++ : of[of[i]];
    return { of, count };
  }
}

/** For each item, the number of its group, counted from 0. */
export interface Groups {
  readonly of: Int32Array;
  readonly count: number;
}

/** The connected components of `size` items. `links` join two items each. */
export function groups(size: number, links: Iterable<readonly [number, number]>): Groups {
  const sets = new DisjointSets(size);
  for (const [a, b] of links) sets.join(a, b);
  return sets.numbered();
}

/** The islands of nodes that a circuit's closed branches form. */
export function islandsOf({ size, from, to, joins }: Circuit): Groups {
  const sets = new DisjointSets(size);
  for (let k = 0; k < joins.length; k++) if (joins[k]) sets.join(from[k], to[k]);
  return sets.numbered();
}

/**
 * Whether a path of closed branches joins the ends of the open branch `k`, so that the islands are as they were with it.
 * The search grows from the end that has reached fewer nodes, so a spur is recognised at once.
 */
export function hasDetour({ size, from, to, joins, branchesAt }: Circuit, k: number): boolean {
  if (from[k] === to[k]) return true;
  const queues = [[from[k]], [to[k]]];
  const heads = [0, 0];
  const reachedFrom = new Int8Array(size).fill(-1);
  [reachedFrom[from[k]], reachedFrom[to[k]]] = [0, 1];
  while (heads[0] < queues[0].length && heads[1] < queues[1].length) {
    const end = queues[0].length <= queues[1].length ? 0 : 1;
    const node = queues[end][heads[end]++];
    for (const branch of branchesAt[node]) {
      const next = from[branch] + to[branch] - node;
      if (!joins[branch] || reachedFrom[next] === end) continue;
      if (reachedFrom[next] >= 0) return true;
      reachedFrom[next] = end;
      queues[end].push(next);
    }
  }
  return false;
}
