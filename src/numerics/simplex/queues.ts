/** A set of small integers that is emptied in ascending or descending order: a bitmap, with a bit for each word in use. */
export class OrderedSet {
  private readonly words: Int32Array;
  private readonly summary: Int32Array;

  constructor(size: number) {
    this.words = new Int32Array((size >> 5) + 1);
    this.summary = new Int32Array((size >> 10) + 1);
  }

  add(k: number): void {
    this.words[k >> 5] |= 1 << k;
    this.summary[k >> 10] |= 1 << (k >> 5);
  }

  /** Removes the lowest member, of members that all lie from `from` to `to`. Returns −1 if there is none. */
  takeLowest(from: number, to: number): number {
    const { words, summary } = this;
    for (let s = from >> 10; s <= to >> 10; s++) {
      const used = summary[s];
      if (used === 0) continue;
      const w = (s << 5) + 31 - Math.clz32(used & -used);
      const word = words[w];
      const bit = word & -word;
      words[w] = word ^ bit;
      if (word === bit) summary[s] = used ^ (used & -used);
      return (w << 5) + 31 - Math.clz32(bit);
    }
    return -1;
  }

  /** Removes the highest member, of members that are all `to` or less. Returns −1 if there is none. */
  takeHighest(to: number): number {
    const { words, summary } = this;
    for (let s = to >> 10; s >= 0; s--) {
      if (summary[s] === 0) continue;
      const w = (s << 5) + 31 - Math.clz32(summary[s]);
      const k = (w << 5) + 31 - Math.clz32(words[w]);
      words[w] ^= 1 << k;
      if (words[w] === 0) summary[s] ^= 1 << w;
      return k;
    }
    return -1;
  }
}

/** A binary heap of small integers, with the highest key on top. */
export class IndexedHeap {
  size = 0;
  private readonly items: Int32Array;
  private readonly keys: Float64Array;
  /** Each item's place, counted from 1; 0 for one that is absent. */
  private readonly places: Int32Array;

  constructor(capacity: number) {
    this.items = new Int32Array(capacity + 1);
    this.keys = new Float64Array(capacity + 1);
    this.places = new Int32Array(capacity);
  }

  get top(): number {
    return this.items[1];
  }

  get topKey(): number {
    return this.keys[1];
  }

  clear(): void {
    for (; this.size > 0; this.size--) this.places[this.items[this.size]] = 0;
  }

  /** Adds `item`, or raises its key. A key is never lowered. */
  raise(item: number, key: number): void {
    const { items, keys, places } = this;
    let place = places[item];
    if (place === 0) place = ++this.size;
    else if (keys[place] >= key) return;
    for (; place > 1 && keys[place >> 1] < key; place >>= 1) this.put(place, items[place >> 1], keys[place >> 1]);
    this.put(place, item, key);
  }

  pop(): void {
    const { items, keys, places } = this;
    const item = items[this.size];
    const key = keys[this.size];
    places[items[1]] = 0;
    const size = --this.size;
    if (size === 0) return;
    let place = 1;
    for (let child = 2; child <= size; child = 2 * place) {
      if (child < size && keys[child + 1] > keys[child]) child++;
      if (keys[child] <= key) break;
      this.put(place, items[child], keys[child]);
      place = child;
    }
    this.put(place, item, key);
  }

  private put(place: number, item: number, key: number): void {
    this.items[place] = item;
    this.keys[place] = key;
    this.places[item] = place;
  }
}
