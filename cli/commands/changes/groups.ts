import { orderBy } from 'es-toolkit';
import type { ChangeView } from '../../../shared/admin/views.ts';
import { parseFeedId } from '../../../shared/model/feed.ts';
import { kindId } from '../../../shared/model/target.ts';

/** What `--group-by` can count by. The name is empty for a cluster-scoped object, or an unknown account. */
export const GROUPINGS = {
  caller: ({ caller }) => caller,
  kind: ({ target }) => kindId(target),
  namespace: ({ target }) => target.namespace ?? '',
  account: ({ feed }) => parseFeedId(feed).account ?? '',
} satisfies Record<string, (change: ChangeView) => string>;

export type Grouping = keyof typeof GROUPINGS;

export interface Group {
  readonly name: string;
  changes: number;
  corrected: number;
  readonly lastAt: string;
}

/** The largest group comes first. A change counts once in a group, however many of its targets it reached. */
export async function countBy(grouping: Grouping, pages: AsyncIterable<readonly ChangeView[]>): Promise<Group[]> {
  const groups = new Map<string, Group>();
  // The rows of one change share a time, and rows come in order of time. So only one time's ids need to be kept.
  let time: string | undefined;
  const counted = new Set<string>();
  const isNew = (key: string): boolean => counted.size < counted.add(key).size;
  for await (const page of pages) {
    for (const change of page) {
      if (change.changedAt !== time) counted.clear();
      time = change.changedAt;
      const name = GROUPINGS[grouping](change);
      const group = groups.get(name) ?? { name, changes: 0, corrected: 0, lastAt: time };
      groups.set(name, group);
      if (isNew(`change ${name} ${change.id}`)) group.changes++;
      if (change.correctedAt && isNew(`correction ${name} ${change.id}`)) group.corrected++;
    }
  }
  return orderBy([...groups.values()], ['changes', 'name'], ['desc', 'asc']);
}
