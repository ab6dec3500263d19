import { someOf } from '../abridge.ts';
import { groupBy } from '../collections.ts';

const FEEDS_NAMED = 3;

/**
 * One line for each distinct fix, led by the feeds that need it. A list of faults may be cut short, but this one never
 * is: fifty silent AWS accounts must not hide what one Azure subscription needs.
 */
export function fixesByFeed(faults: readonly { readonly feed: string; readonly fix?: string }[]): string[] {
  const withFix = faults.filter(({ fix }) => fix !== undefined);
  return [...groupBy(withFix, ({ fix = '' }) => fix)].map(([fix, same]) => {
    const feeds = same.map(({ feed }) => feed);
    return `For ${someOf(feeds, FEEDS_NAMED)}: ${fix}.`;
  });
}
