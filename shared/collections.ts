/** `Map.groupBy`, which Node 20 lacks. That of es-toolkit gives an object, which reorders keys that look like numbers. */
export function groupBy<T>(values: Iterable<T>, keyOf: (value: T) => string): Map<string, [T, ...T[]]> {
  const groups = new Map<string, [T, ...T[]]>();
  for (const value of values) {
    const key = keyOf(value);
    const group = groups.get(key);
    if (group) group.push(value);
    else groups.set(key, [value]);
  }
  return groups;
}

/** `Array.fromAsync`, which Node 20 lacks. */
export async function collect<T>(values: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const value of values) all.push(value);
  return all;
}

/** The values in pages of `size`, each with its last value. No page is empty. */
export async function* pagesOf<T>(values: AsyncIterable<T>, size: number): AsyncGenerator<{ items: T[]; last: T }> {
  let page: T[] = [];
  for await (const value of values) {
    if (page.push(value) < size) continue;
    yield { items: page, last: value };
    page = [];
  }
  const last = page.at(-1);
  if (last !== undefined) yield { items: page, last };
}

/** Adds records up, name by name. Names whose amounts are all zero are left out. */
export function sumRecords(
  all: readonly (Readonly<Partial<Record<string, number>>> | undefined)[],
): Record<string, number> {
  const sums: Record<string, number> = {};
  for (const each of all)
    for (const [name, amount] of Object.entries(each ?? {})) if (amount) sums[name] = (sums[name] ?? 0) + amount;
  return sums;
}
