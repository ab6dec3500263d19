import { expect, test } from 'vitest';
import { systemClock } from '../../../shared/clock.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { createScanner } from '../../../shared/discovery/scan.ts';
import { createDiscovery } from '../../../worker/discovery.ts';
import { KINDS, objectOfKind } from '../../support/kinds.ts';

test('a worker never sends other objects as a page that may have arrived already', async () => {
  const { config } = configFrom({});
  const objects = ['a', 'b', 'c', 'd', 'e'].map((name) => objectOfKind(KINDS.queue, name));
  // An API server may end a page early.
  let pageSize = 1;
  const api = {
    kinds: async (wanted) => [KINDS.queue].filter(wanted),
    declares: async () => true,
    async list(_, next = '0') {
      const end = Number(next) + pageSize;
      const following = end < objects.length ? String(end) : undefined;
      return { objects: objects.slice(Number(next), end), resourceVersion: '1', next: following };
    },
  };
  const arrived = [];
  async function sendToHub({ type, report }) {
    if (type === 'scan' && arrived.push(report) === 2) throw new Error('the answer was lost');
  }
  const scanner = createScanner(config, systemClock);
  const context = { cluster: 'prod', config, clock: systemClock, api, scanner, sendToHub, log() {} };
  const round = createDiscovery(context, new AbortController().signal);

  await expect(round([])).rejects.toThrow('the answer was lost');
  pageSize = 2;
  await round([]);

  // The hub keeps the first that it gets of each page, and prunes whatever the last listing lacks.
  const pages = arrived.filter(({ page }) => page.listing === arrived.at(-1).page.listing);
  const kept = pages.filter(({ page }, at) => pages.findIndex((each) => each.page.index === page.index) === at);
  expect(kept.flatMap(({ found }) => found.map(({ name }) => name))).toEqual(['a', 'b', 'c', 'd', 'e']);
});
