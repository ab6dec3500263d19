/** Listing for the programs that go through a whole cluster once. */
import pRetry from 'p-retry';
import type { KindRef, KubeObject } from '../model/target.ts';
import { type ClusterApi, listPages } from './api.ts';
import { isFault } from './errors.ts';

/** How many kinds are listed side by side. Each holds one page of objects in memory. */
export const KINDS_AT_ONCE = 4;

const WHEN_THROTTLED = { retries: 3, shouldRetry: ({ error }: { error: Error }) => isFault(error, 'throttled') };

/** Every object of a kind, a page at a time. A page that is throttled is asked for again. */
export const listWithRetries = (api: ClusterApi, kind: KindRef): AsyncGenerator<readonly KubeObject[]> =>
  listPages({ list: (...page) => pRetry(() => api.list(...page), WHEN_THROTTLED) }, kind);
