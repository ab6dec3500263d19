/** The texts come from events and objects, so without a bound the cache could fill the memory. */
const MOST_TEXTS = 10_000;

/** Remembers what a pure function makes of each text. A sync reads the same few hundred names millions of times. */
export function memoize<T extends object | string | boolean>(compute: (text: string) => T): (text: string) => T {
  // A plain map, because loading lru-cache would add to each cold start of `route`.
  const results = new Map<string, T>();
  return (text) => {
    const known = results.get(text);
    if (known !== undefined) return known;
    const result = compute(text);
    if (results.size >= MOST_TEXTS) results.clear();
    results.set(text, result);
    return result;
  };
}
