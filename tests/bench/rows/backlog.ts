/** A backlog under the default budgets: how much of them it uses alone, and how long another caller's drift then takes. */
import { setTimeout as sleep } from 'node:timers/promises';
import { chunk, range } from 'es-toolkit';
import pMap from 'p-map';
import { apiCall, calledBy, instanceObject } from '../../../cli/local/sample.ts';
import { MINUTE, SECOND } from '../../../shared/clock.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { instanceIdOf } from '../../support/fake-cloud.ts';
import { KINDS } from '../../support/kinds.ts';
import { atLeast, figure, time, whole } from '../report/format.ts';
import { timeCorrections } from '../rig/corrections.ts';
import { createObject } from '../rig/fleet.ts';
import { startManaged } from '../rig/managed.ts';
import { until } from '../rig/measure.ts';
import { startStack } from '../rig/stack.ts';
import { correctionsTable } from './drift.ts';

export { buildProvider as compile } from '../../support/provider.ts';

const MOST_LONGER = 10 * SECOND;

/** At this pace each drift is corrected before the next, and the drifts fall at different points of a budget's window. */
const DRIFT_EVERY = 2.3 * SECOND;

/** The most that EC2 tags in one call. */
const IDS_PER_CALL = 1000;

function retagged(ids: readonly string[]) {
  const items = ids.map((resourceId) => ({ resourceId }));
  return apiCall('ec2', 'CreateTags', { resourcesSet: { items } }, calledBy('migration'));
}

/** The nudges that are sent in whole windows of the budget, and how many it allows in them. */
async function budgetUse(stack, span: number) {
  const { nudges, per } = configFrom({}).config.budgets.service;
  // A window's nudges go out at its start, so counting from just before a window's end splits no window's nudges.
  const from = Math.ceil(Date.now() / per) * per + 0.9 * per;
  const sentBy = (at: number) => sleep(at - Date.now()).then(() => stack.count('nudge.sent'));
  const [before, after] = await Promise.all([sentBy(from), sentBy(from + span)]);
  return { span, sent: after - before, allowed: (nudges * span) / per };
}

export async function run({ programs, size }) {
  const { backlog, alone: span, drifts } = size.overtaking;
  await using managed = await startManaged(2 * drifts);
  const others = range(backlog).map((index) => instanceIdOf(1e6 + index));
  await managed.server.install(KINDS.instance);
  await pMap(others, (id) => createObject(managed.server, KINDS.instance, instanceObject(id, id)), { concurrency: 16 });
  await using _provider = await managed.startProvider({ poll: '12h' });
  await using stack = await startStack(programs, managed);
  await stack.sync();

  const [first, second] = chunk(managed.ids, drifts);
  const alone = await timeCorrections(managed, first, { stack, every: DRIFT_EVERY });

  // The calls are sent one at a time, because one process here does the work that Lambda would spread over many.
  for (const ids of chunk(others, IDS_PER_CALL)) {
    const routed = stack.count('route.scheduled') + ids.length;
    await stack.send([retagged(ids)]);
    await until('the backlog to be routed', () => stack.count('route.scheduled') >= routed, { patience: 2 * MINUTE });
  }
  const use = await budgetUse(stack, span);
  const behind = await timeCorrections(managed, second, { stack, every: DRIFT_EVERY });
  const sent = stack.count('nudge.sent');
  if (sent >= backlog) throw new Error('the backlog ended before the drifts did');
  return { backlog, alone, behind, use, sent };
}

export function findings({ backlog, alone, behind, use }) {
  const longer = behind.p99 - alone.p99;
  return [
    {
      measure: `Drift to correction, p99, while another caller's ${whole(backlog)} nudges drain`,
      ours: time(behind.p99),
      baseline: `${time(alone.p99)}, with no backlog`,
      ratio: `${time(Math.abs(longer))} ${longer < 0 ? 'shorter' : 'longer'}`,
      target: `at most ${time(MOST_LONGER)} longer`,
      met: longer <= MOST_LONGER,
      isHeadline: true,
    },
    {
      measure: `Share of its budget that a lone backlog of ${whole(backlog)} uses`,
      ours: `${whole(use.sent)} nudges in ${time(use.span)}`,
      baseline: `${whole(use.allowed)} allowed`,
      ...atLeast(95, (100 * use.sent) / use.allowed, '%'),
    },
  ];
}

export const details = ({ backlog, alone, behind, use, sent }) =>
  [
    correctionsTable({ 'No backlog': alone, [`A backlog of ${whole(backlog)}`]: behind }),
    `Alone, the backlog sent ${figure((use.sent / use.span) * SECOND)} nudges a second. By the end, ${whole(sent)} had been sent.`,
  ].join('\n\n');
