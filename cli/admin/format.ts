/** The tables and phrases that several commands share. */

import ms from 'ms';
import type { ClusterView, PauseView, RouteView } from '../../shared/admin/views.ts';
import type { Connection } from '../../shared/model/connection.ts';
import type { NudgeOutcome } from '../../shared/model/outcomes.ts';
import { targetId } from '../../shared/model/target.ts';
import { describeScope } from '../../shared/table/control.ts';
import { type Cell, paint, print, printJson, tableOf } from '../output.ts';
import type { AdminOptions } from './options.ts';

/** Prints a result as JSON, or else its text if it has any. */
export async function show({ json }: AdminOptions, result: unknown, text: () => string): Promise<void> {
  if (json) return printJson(result);
  const shown = text();
  if (shown) await print(shown);
}

export const good = (text: string): Cell => ({ text, color: paint.green });
export const doubtful = (text: string): Cell => ({ text, color: paint.yellow });
export const bad = (text: string): Cell => ({ text, color: paint.red });

const GOOD_OUTCOMES: readonly NudgeOutcome[] = [
  'sent',
  'already-sent',
  'confirmed',
  'unconfirmable',
  'settled',
  'superseded',
];
const BAD_OUTCOMES: readonly NudgeOutcome[] = ['retrying', 'dead-letter', 'expired', 'unanswered'];

export function outcomeCell(outcome: NudgeOutcome): Cell {
  if (GOOD_OUTCOMES.includes(outcome)) return good(outcome);
  return BAD_OUTCOMES.includes(outcome) ? bad(outcome) : doubtful(outcome);
}

/** `5m ago`, or `in 20s`. */
export function relative(time: string, now = Date.now()): string {
  const seconds = Math.round((now - Date.parse(time)) / 1000);
  if (seconds === 0) return 'just now';
  return seconds > 0 ? `${ms(seconds * 1000)} ago` : `in ${ms(-seconds * 1000)}`;
}

export const toSeconds = (time: string): string => time.replace(/\.\d+Z$/, 'Z');

/** `2031-04-05T06:07:08Z (in 58m)`. `relative` alone rounds 89 minutes to an hour. */
export const exactAndRelative = (time: string): string => `${toSeconds(time)} (${relative(time)})`;

export const yesOrNo = (value: boolean | undefined): string | undefined =>
  value === undefined ? undefined : value ? 'yes' : 'no';

function originOf({ origin, addedBy, addedAt, incomplete }: RouteView): Cell {
  if (incomplete) return doubtful('manual, incomplete: add or remove it again');
  return addedBy && addedAt ? `${origin}, by ${addedBy} ${relative(addedAt)}` : origin;
}

export const routesTable = (routes: readonly RouteView[]): string =>
  tableOf(
    ['KEY', 'ACCOUNT', 'REGION', 'TARGET', 'ORIGIN'],
    routes.map((route) => [route.key, route.account, route.region, targetId(route.target), originOf(route)]),
  );

export function describeConnection(connection: Connection): string {
  switch (connection.type) {
    case 'eks':
      return connection.roleArn ? `${connection.arn} as ${connection.roleArn}` : connection.arn;
    case 'secret':
      return `secret ${connection.secretId}`;
    case 'kubeconfig':
      return `context ${connection.context}`;
    case 'worker':
      return 'worker';
  }
}

export const modeOf = ({ shadow }: ClusterView): Cell => (shadow ? doubtful('shadow') : 'live');

export function lastSyncOf({ syncedAt, syncError, failingKinds }: ClusterView): Cell {
  const when = syncedAt ? relative(syncedAt) : 'never';
  return syncError || failingKinds.length > 0 ? bad(`${when}, failing`) : when;
}

export const pausesTable = (pauses: readonly PauseView[]): string =>
  tableOf(
    ['PAUSED', 'SINCE', 'ENDS', 'BY', 'REASON'],
    pauses.map(({ scope, addedAt, until, addedBy, reason }) => [
      doubtful(describeScope(scope)),
      relative(addedAt),
      until && relative(until),
      addedBy,
      reason,
    ]),
  );
