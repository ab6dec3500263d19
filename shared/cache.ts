import type { Clock } from './clock.ts';

type Read<T> = (key: string, read: () => Promise<T>) => Promise<T>;

/** Caches each read for `lifetime`, unless it fails. Old entries are never evicted, so use only a few keys. */
export function cacheReads<T>(clock: Clock, lifetime: number): { readonly recent: Read<T>; readonly fresh: Read<T> } {
  const answers = new Map<string, { readonly at: number; readonly answer: Promise<T> }>();
  const fresh: Read<T> = (key, read) => {
    const answer = read().catch((error: unknown) => {
      answers.delete(key);
      throw error;
    });
    answers.set(key, { at: clock.now(), answer });
    return answer;
  };
  return {
    fresh,
    recent(key, read) {
      const last = answers.get(key);
      return last && clock.now() - last.at < lifetime ? last.answer : fresh(key, read);
    },
  };
}
