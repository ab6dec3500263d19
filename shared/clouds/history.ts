import type { Feed } from '../model/feed.ts';

/** The writes that a cloud has recorded, whether or not their events were sent. */
export interface History {
  /** The least time between two pages of one feed. */
  readonly interval: number;
  /** The feed's writes in a span that includes both its ends, newest first. Each call gives the next page, or tries it again. */
  open(feed: Feed, span: { from: number; until: number }, signal: AbortSignal): () => Promise<HistoryPage>;
}

export interface HistoryPage {
  /** The writes in the form in which the subscriptions deliver them. Those that the subscriptions drop are left out. */
  readonly events: readonly { readonly event: Record<string, unknown>; readonly time: number }[];
  /** The time of the page's oldest write, even if that was left out. */
  readonly oldest?: number;
  readonly isLast: boolean;
}

/** The hub is not let into a feed's history. */
export class NoRoleError extends Error {
  override name = 'NoRoleError';
}

/** The cloud refused a page because of its rate limit, which other tools share. */
export class ThrottledError extends Error {
  override name = 'ThrottledError';
}
