/** Asks the stack for all that a report is made of, page by page, so that no answer outgrows Lambda's limit. */

import pMap from 'p-map';
import type { NamedStack } from '../../../shared/admin/commands.ts';
import type { OutputOf } from '../../../shared/admin/operations.ts';
import type { ReportedFeed } from '../../../shared/admin/views.ts';
import type { ReadsLine } from '../../../shared/model/reads.ts';
import { isEverywhere, type Place, sumTallies, type Tally } from '../../../shared/model/tally.ts';
import type { Call } from '../../admin/client.ts';

export interface Facts extends OutputOf<'report.begin'>, NamedStack {
  readonly place: Place;
  readonly feeds: readonly ReportedFeed[];
  readonly unplaced: OutputOf<'report.feeds'>['unplaced'];
  readonly tally: Tally;
  /** Whether some of the period's sums do not say which cluster and namespace they concern. */
  readonly lacksPlaces: boolean;
  readonly reads: readonly ReadsLine[];
  readonly days: OutputOf<'report.daily'>['days'];
}

async function allPages<Page extends { after?: string }>(
  ask: (after?: string) => Promise<Page>,
): Promise<[Page, ...Page[]]> {
  const pages: [Page, ...Page[]] = [await ask()];
  for (let after = pages[0].after; after !== undefined; after = pages.at(-1)?.after) pages.push(await ask(after));
  return pages;
}

async function tallyOf(call: Call, since: number, place: Place): Promise<Pick<Facts, 'tally' | 'lacksPlaces'>> {
  let { tally, lacksPlaces, cursor } = await call('report.tally', { since, ...place });
  while (cursor) {
    const page = await call('report.tally', { since, ...place, cursor });
    tally = sumTallies([tally, page.tally]);
    lacksPlaces ||= page.lacksPlaces;
    cursor = page.cursor;
  }
  return { tally, lacksPlaces };
}

export async function gather(call: Call, within: number, { cluster, namespace }: Place = {}): Promise<Facts> {
  const place = { cluster, namespace };
  const period = await call('report.begin', { within, cluster });
  const since = Date.parse(period.since);
  const tallied = await tallyOf(call, since, place);
  const feeds = await allPages((after) => call('report.feeds', { since, cluster, after }));
  const reads = await pMap(
    period.clusters,
    ({ name }) => allPages((after) => call('report.reads', { since, cluster: name, namespace, after })),
    { concurrency: 4 },
  );
  // Daily totals name no namespace.
  const daily = namespace === undefined ? await allPages((after) => call('report.daily', { cluster, after })) : [];
  const heard = new Set(tallied.tally.rows.flatMap(({ by, name }) => (by === 'feed' ? name : [])));
  return {
    ...period,
    ...tallied,
    stackFlags: call.stackFlags,
    place,
    feeds: feeds
      .flatMap((page) => page.feeds)
      .filter(({ feed, routes }) => isEverywhere(place) || routes > 0 || heard.has(feed)),
    unplaced: feeds[0].unplaced,
    reads: reads.flat().flatMap((page) => page.lines),
    days: daily.flatMap((page) => page.days),
  };
}
