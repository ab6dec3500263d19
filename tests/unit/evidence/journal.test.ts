import fc from 'fast-check';
import { expect, it } from 'vitest';
import { summarise } from '../../../cli/commands/report/summary.ts';
import { correctionsSentence } from '../../../cli/commands/report/text.ts';
import { tallyReport } from '../../../functions/admin/operations/report.ts';
import { tallyJournal } from '../../../functions/discover/journal.ts';
import { createJournal } from '../../../functions/route/journal.ts';
import { HOUR, MINUTE } from '../../../shared/clock.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { histogramOf, percentile, sumFigures, sumTallies } from '../../../shared/model/tally.ts';
import { putDelivery } from '../../../shared/table/deliveries.ts';
import { putEntries } from '../../../shared/table/inventory.ts';
import { replaceSchedule } from '../../../shared/table/schedules.ts';
import { putClusterSync } from '../../../shared/table/syncs.ts';
import { readUnannounced } from '../../../shared/table/unannounced.ts';
import { memoryTable } from '../../simulation/world/table.ts';
import { EPOCH, World } from '../../simulation/world/world.ts';
import { KINDS, targetOfKind } from '../../support/kinds.ts';
import { times } from '../../support/objects.ts';
import { factsOf } from '../report/facts.ts';

const { config } = configFrom({});
const control = { clusters: new Map(), pauses: [] };
const queue = (name: string) => ({ ...targetOfKind(KINDS.queue, name), uid: name });

/** The journal's writer and readers on a table in memory, whose calls stop working after `state.callsLeft`. */
function start() {
  const state = { now: EPOCH, callsLeft: Number.POSITIVE_INFINITY };
  const table = memoryTable(new World(1), new Map(), async (_, effect) => {
    if (state.callsLeft-- <= 0) throw new Error('crashed');
    return effect();
  });
  const counted = [];
  const telemetry = { log() {}, measure() {}, count: (metric) => counted.push(metric) };
  const context = { table, config, telemetry, control, clock: { now: () => state.now, random: Math.random } };
  const journal = createJournal(context);
  return {
    state,
    table,
    counted,
    /** Has one event reach these targets. */
    hear: (id: string, targets, what) =>
      journal.write(targets.map((target) => ({ hit: { change: { id, action: 'sqs:Set' }, target }, ...what }))),
    async tick(after: number) {
      state.now += after;
      await putClusterSync(table, { cluster: 'test', startedAt: state.now, syncedAt: state.now, failingKinds: 0 });
      await tallyJournal(context, control, { at: state.now + MINUTE });
    },
    /** With `hurried`, each answer has time for one step only. */
    async report(hurried = false) {
      const pages = [];
      do {
        const admin = { ...context, softDeadline: { aborted: hurried } };
        pages.push(await tallyReport(admin, { since: EPOCH, cursor: pages.at(-1)?.cursor }));
      } while (pages.at(-1).cursor);
      const tally = sumTallies(pages.map((page) => page.tally));
      return { ...summarise(factsOf({ tally })), pages: pages.length };
    },
  };
}

it('counts each change once, and marks the target, wherever the tallying crashes', async () => {
  for (let calls = 1, crashed = true; crashed; calls++) {
    const { state, table, hear, tick, report } = start();
    await putEntries(table, [{ target: queue('missed'), keys: [], generation: 1 }]);
    await hear('write', [queue('missed')], { outcome: 'own-write' });
    await hear('waits', [queue('slow')], { outcome: 'scheduled', due: EPOCH });
    state.callsLeft = calls;
    crashed = await tick(11 * MINUTE).then(
      () => false,
      () => true,
    );
    state.callsLeft = Number.POSITIVE_INFINITY;
    expect((await report()).totals).toMatchObject({ changes: 1, corrections: 1, nudges: 0 });

    await tick(5 * MINUTE);
    const record = { purpose: 'change', due: EPOCH, cause: 'waits', outcome: 'sent', at: state.now };
    await putDelivery(table, queue('slow'), record);
    await tick(HOUR);
    expect((await report()).totals).toMatchObject({ changes: 1, corrections: 1, unannounced: 1, nudges: 1 });
    expect((await readUnannounced(table, 'test', state.now)).size).toBe(1);
  }
});

it('gives the same report in many pages as in one', async () => {
  const { hear, tick, report } = start();
  for (let each = 0; each < 8; each++) {
    await hear(
      `event-${each}`,
      times(150, (index) => queue(`q${index}`)),
      { outcome: 'merged' },
    );
    await tick(3 * MINUTE);
  }
  const [whole, paged] = [await report(), await report(true)];
  expect([whole.totals.changes, whole.pages]).toEqual([8, 1]);
  expect(paged.pages).toBeGreaterThan(5);
  expect(paged.totals).toEqual(whole.totals);
});

it('raises no alarm if one target explains a write, or if the evidence is missing', async () => {
  const { table, counted, hear, tick, report } = start();
  const entry = (name, fields = { generation: 1 }) => ({ target: queue(name), keys: [], ...fields });
  const edited = entry('policy', { generation: 2, edits: [{ of: 'spec', from: EPOCH - MINUTE, until: EPOCH }] });
  await putEntries(table, [entry('queue'), edited, entry('busy'), entry('of-old-worker', {})]);
  const causes = times(16, (index) => ({ id: `${index}`, action: 'a', arrivedAt: EPOCH + MINUTE, outcome: 'merged' }));
  await replaceSchedule(table, queue('busy'), { revision: 0, dueAt: 0, gap: 0, causes }, EPOCH);
  for (const names of [['queue', 'policy'], ['busy'], ['of-old-worker']])
    await hear(names[0], names.map(queue), { outcome: 'own-write' });
  await tick(HOUR);
  expect(correctionsSentence(await report())).toBe(
    'Of 3 corrections, 1 was announced; 0 were not; 2 cannot be judged so far.',
  );
  expect(counted).toEqual([]);
});

it('counts an entry that cannot be written, and fails no event for it', async () => {
  const { state, counted, hear } = start();
  state.callsLeft = 0;
  await hear('event', [queue('a')], { outcome: 'merged' });
  expect(counted).toEqual(['record.failed']);
});

it('gives a median within 2%', () => {
  const durations = fc.array(fc.integer({ min: 10_000, max: 24 * HOUR }), { minLength: 1 });
  const property = fc.property(durations, (all) => {
    const { lead } = sumFigures(all.map((each) => ({ counts: {}, durations: { lead: histogramOf(each) } }))).durations;
    const median = all.toSorted((a, b) => a - b)[Math.ceil(all.length / 2) - 1];
    expect(Math.abs(percentile(lead, 0.5) / median - 1)).toBeLessThan(0.02);
  });
  fc.assert(property, { seed: 1 });
});
