import { parse } from 'csv-parse/sync';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import {
  apiCall,
  queueChanged,
  queueObject,
  recordObject,
  recordsChanged,
  roleArnOf,
} from '../../../cli/local/sample.ts';
import { HOUR, MINUTE } from '../../../shared/clock.ts';
import { putDelivery } from '../../../shared/table/deliveries.ts';
import { putEntries, readEntries } from '../../../shared/table/inventory.ts';
import { positionAt, putInJournal } from '../../../shared/table/journal.ts';
import { readSchedule, replaceSchedule } from '../../../shared/table/schedules.ts';
import { putClusterSync, putKindSync, readClusterSync, readKindSync } from '../../../shared/table/syncs.ts';
import { KINDS, targetOfKind } from '../../support/kinds.ts';
import { times, withMetadata } from '../../support/objects.ts';
import { ACCOUNT, startAdmin } from './support.ts';

const SSO = 'AWSReservedSSO_Admin_0123456789abcdef';

const bySso = (user: string) => ({
  userIdentity: {
    arn: `arn:aws:sts::${ACCOUNT}:assumed-role/${SSO}/${user}`,
    sessionContext: { sessionIssuer: { arn: roleArnOf(`aws-reserved/sso.amazonaws.com/${SSO}`) } },
  },
});
const ago = (span: number) => ({ eventTime: new Date(Date.now() - span).toISOString() });
const names = (changes) => changes.map(({ target }) => target.name);

const partOf = (name: string, kind: string, owner: string, root = owner) =>
  withMetadata(queueObject(name), {
    labels: { 'crossplane.io/composite': root },
    ownerReferences: [{ apiVersion: 'example.org/v1', kind, name: owner, uid: kind + owner, controller: true }],
  });

async function start(objects, ...events) {
  const admin = await startAdmin({ settings: { budgets: { enabled: false } } });
  const prod = await admin.cluster('prod', objects);
  await admin.send(...events);
  await admin.settle();
  return { ...admin, prod };
}

describe('changes', () => {
  it('says who changed what, newest first, and tells the users of one role apart', async () => {
    const byAlice = queueChanged('a', { ...bySso('Alice@example.com'), ...ago(MINUTE) });
    const events = [byAlice, queueChanged('b', bySso('bob')), queueChanged('c', ago(3 * HOUR)), queueChanged('none')];
    const { json, cli, send, settle, prod, sync } = await start(['a', 'b', 'c'].map(queueObject), ...events);
    await send(...events);
    await settle();

    expect(await json('changes')).toMatchObject([
      { target: { cluster: 'prod', name: 'b' }, session: 'bob', outcome: 'scheduled' },
      {
        target: { name: 'a' },
        action: 'sqs:SetQueueAttributes',
        principal: expect.stringContaining(SSO),
        session: 'Alice@example.com',
        changedAt: byAlice.detail.eventTime,
        outcome: 'scheduled',
      },
    ]);
    expect(names(await json('changes', '--since', '4h'))).toEqual(['b', 'a', 'c']);
    expect(names(await json('changes', '--by', 'alice@'))).toEqual(['a']);
    expect(names(await json('changes', '--by', 'ReservedSSO', '--limit', '1'))).toEqual(['b']);
    expect((await cli('changes', 'queue/a')).stdout).toMatch(/\/a +sqs:SetQueueAttributes .* Alice@example.com/);
    expect((await json('explain', 'a')).targets[0].events).toMatchObject([{ session: 'Alice@example.com' }]);

    await prod.remove(queueObject('a'));
    await sync('prod');
    expect(names(await json('changes', 'queue/a'))).toEqual(['a']);
    expect(await cli('changes', 'queue/typo')).toMatchObject({ code: 2, stderr: expect.stringContaining('no route') });
    expect((await cli('changes', '--since', '90m', '--by', 'nobody')).stdout).toContain('in the last 90m.');
    expect(await cli('changes', '--since', '30d', '--by', 'nobody')).toMatchObject({
      stdout: expect.stringContaining('in the last 7d.'),
      stderr: expect.stringContaining('seven days'),
    });
    for (const bad of [
      ['--since', '7'],
      ['--limit', '0'],
      ['--by', ' '],
      ['--cluster', 'none'],
    ])
      expect(await cli('changes', ...bad)).toMatchObject({ code: 2 });
  });

  it("takes a composite's name for its children, and so does explain", async () => {
    const children = [
      partOf('jobs', 'XShop', 'store'),
      partOf('mail', 'XMessaging', 'store-x1', 'store'),
      partOf('other', 'XShop', 'outlet'),
    ];
    const { json } = await start(children, ...['jobs', 'mail', 'other'].map((name) => queueChanged(name)));
    for (const name of ['xshop/store', 'xshops.example.org/store', 'store', 'prod/XShop.example.org/store']) {
      expect(names(await json('changes', name)).sort()).toEqual(['jobs', 'mail']);
      expect(names((await json('explain', name)).targets)).toEqual(['jobs', 'mail']);
    }
    expect(names(await json('changes', 'xmessaging/store-x1'))).toEqual(['mail']);
    expect((await json('explain', 'xcache/store')).targets).toEqual([]);
  });

  it('comes in pages that leave nothing out', { tags: ['scale'] }, async () => {
    const hosts = times(120, (index) => `h${index}.example.com`);
    const records = hosts.map((host, index) => recordObject(`r${index}`, 'Z1', host));
    const { call, json } = await start(records, ...times(10, () => recordsChanged('Z1', hosts)));
    expect((await call('changes', { within: HOUR })).cursor).toBeDefined();
    const all = await json('changes');
    expect([all.length, new Set(all.map(({ id, target }) => id + target.name)).size]).toEqual([1200, 1200]);
    expect((await json('report')).totals.changes).toBe(10);
  });

  it('costs one write for a routed change, in an item of its own, and none for an ignored or unrouted event', async () => {
    const read = apiCall('sqs', 'GetQueueAttributes', {}, { readOnly: true });
    const { calls, send, settle } = await start(['a', 'b'].map(queueObject), read, queueChanged('none'));
    const writes = () => calls.filter((call) => call.function === 'route' && /Put|Update|Write/.test(call.command));
    expect(writes()).toEqual([]);
    await send(queueChanged('a'), queueChanged('b'));
    await settle();
    const itemsOf = ({ Item, RequestItems }) =>
      Item ? [Item] : Object.values(RequestItems)[0].map((each) => each.PutRequest.Item);
    const journal = writes()
      .flatMap(({ input }) => itemsOf(input))
      .filter(({ pk }) => pk.S.startsWith('journal'));
    expect([journal.length, new Set(journal.map(({ sk }) => sk.S)).size]).toEqual([2, 2]);
  });
});

/** A stack with three queues, whose journal the test writes. Each object has been there for two days. */
async function withJournal() {
  const admin = await start(['a', 'b', 'c'].map(queueObject));
  const named = ['a', 'b', 'c'].map((name) => ({ ...queueObject(name), cluster: 'prod', name }));
  const entries = (await readEntries(admin.table, named)).map((each) => ({
    ...each,
    createdAt: Date.now() - 48 * HOUR,
  }));
  await putEntries(admin.table, entries);
  const entryOf = (name) => entries.find(({ target }) => target.name === name);
  const base = Math.floor((Date.now() - 12 * HOUR) / 1000) * 1000;
  let serial = 0;
  /** `at` counts from twelve hours ago. */
  function change(name, at, { outcome = 'scheduled', repeats, targets = [entryOf(name).target], ...more } = {}) {
    const id = `change-${++serial}`;
    return {
      ...{ position: positionAt(base + at, id), id, action: 'sqs:SetQueueAttributes', principal: roleArnOf('admin') },
      ...{ feed: `${ACCOUNT}/us-east-1`, changedAt: base + at, arrivedAt: base + at + serial },
      reached: targets.map((target) => ({ target, outcome, repeats })),
      ...more,
    };
  }
  const own = (name, at, more) => change(name, at, { outcome: 'own-write', principal: roleArnOf('provider'), ...more });
  return {
    ...admin,
    ...{ base, entryOf, change, own },
    write: (...all) => putInJournal(admin.table, all),
    json: (...args) => admin.json('changes', '--since', '1d', ...args),
    text: async (...args) => (await admin.cli('changes', '--since', '1d', ...args)).stdout,
  };
}

describe('a change is called corrected', () => {
  const corrected = (rows) => names(rows.filter(({ correctedAt }) => correctedAt));

  it('if its controller wrote soon after it, even in the same second, and whatever the filters hide', async () => {
    const { change, own, write, json, text, base } = await withJournal();
    await write(change('a', 0), own('a', 0), own('b', 0), change('b', 0), change('c', MINUTE), own('c', 2 * MINUTE));
    expect(corrected(await json())).toEqual(['c', 'a']);
    expect(await json('--outside', '--by', 'admin', '--limit', '1')).toMatchObject([
      { correctedAt: new Date(base + 2 * MINUTE).toISOString(), outcome: 'scheduled' },
    ]);
    expect(await text('c')).toMatch(/provider +own-write\n.* admin +corrected\n$/);
  });

  it('if the write followed a nudge that was held for hours, but not if an earlier nudge led to none', async () => {
    const { change, own, write, json, table, entryOf, base } = await withJournal();
    await write(...['a', 'b', 'c'].flatMap((name) => [change(name, 0), own(name, 3 * HOUR)]));
    const sent = (at) => ({ purpose: 'change', due: base + 1000, cause: 'x', outcome: 'sent', at: base + at });
    await putDelivery(table, entryOf('a').target, sent(3 * HOUR - MINUTE));
    await putDelivery(table, entryOf('b').target, sent(MINUTE));
    expect(corrected(await json())).toEqual(['a']);
  });

  it('unless an edit, a deletion or a permanent diff explains the write as well', async () => {
    const { change, own, write, json, table, entryOf, base } = await withJournal();
    await write(...['a', 'b', 'c'].flatMap((name) => [change(name, 0), own(name, MINUTE, { repeats: name === 'c' })]));
    expect(corrected(await json()).sort()).toEqual(['a', 'b']);
    await putEntries(table, [
      { ...entryOf('a'), edits: [{ of: 'spec', from: base, until: base + MINUTE }] },
      { ...entryOf('b'), frozen: 'deleting' },
    ]);
    expect(corrected(await json())).toEqual([]);
  });

  it('only once an edit would be known, and also if it was recovered', async () => {
    const { change, own, write, json, text, table, entryOf, base } = await withJournal();
    await write(change('a', 0, { recovered: true }), own('a', MINUTE));
    expect(await text()).toMatch(/admin +corrected\n$/);

    const [cluster, kind] = [
      await readClusterSync(table, 'prod'),
      await readKindSync(table, 'prod', entryOf('a').target),
    ];
    await putClusterSync(table, { ...cluster, syncedAt: base + MINUTE - 1 });
    expect(await text()).toMatch(/admin +recovered\n$/);
    await putClusterSync(table, cluster);
    await putKindSync(table, { ...kind, error: 'forbidden' });
    expect(corrected(await json())).toEqual([]);
    await putKindSync(table, kind);
    await putEntries(table, [{ ...entryOf('a'), generation: undefined }]);
    expect(corrected(await json())).toEqual([]);
  });

  it('if the write is pages away, and each format has all the pages', async () => {
    const { change, own, write, json, text, entryOf } = await withJournal();
    const others = times(100, (index) => ({ ...entryOf('b').target, name: `other-${index}` }));
    await write(
      change('a', 0),
      ...times(22, (i) => change('b', 1000 * (i + 1), { targets: others })),
      own('a', MINUTE),
    );
    const all = await json();
    expect([all.length, corrected(all)]).toEqual([2202, ['a']]);
    expect(await text('--json')).toBe(`${JSON.stringify(all, undefined, 2)}\n`);
    expect((await text()).split('\n')).toHaveLength(2204);
    expect(parse(await text('--csv'), { columns: true }).map(({ name }) => name)).toEqual(names(all));
    expect(await json('--group-by', 'caller')).toMatchObject([
      { caller: 'admin', changes: 23, corrected: 1 },
      { caller: 'provider', changes: 1, corrected: 0 },
    ]);
  });
});

describe('the output of changes', () => {
  it('is narrowed and counted by account, kind and namespace', async () => {
    const { change, own, write, json, text, cli } = await withJournal();
    const bucket = { ...targetOfKind(KINDS.bucket, 'logs'), cluster: 'prod', namespace: 'shop' };
    const elsewhere = { targets: [bucket], feed: '044455556666/eu-west-1', sourceIdentity: 'dana', via: 'console' };
    await write(change('a', 0), own('b', 1000), change('a', 2000, elsewhere));
    expect(names(await json('--outside'))).toEqual(['logs', 'a']);
    expect(await json('--account', '044455556666')).toMatchObject([{ via: 'console', sourceIdentity: 'dana' }]);
    expect(names(await json('--by', 'DANA'))).toEqual(['logs']);
    expect(await json('--kind', 'queues', '--outside')).toMatchObject([{ via: 'unknown', caller: 'admin' }]);
    expect(await json('--group-by', 'namespace', '--kind', '*.s3.*')).toMatchObject([{ namespace: 'shop' }]);
    expect(await json('--group-by', 'kind', '--limit', '1')).toMatchObject([
      { kind: expect.stringMatching(/^Queue\./), changes: 2 },
    ]);
    expect(await text('--group-by', 'account', '--csv')).toMatch(/^account,changes,.*\n123456789012,2,0,.*\n0444/);
    expect(await json('--by', 'nobody')).toEqual([]);
    expect(await text('--by', 'nobody', '--csv')).toMatch(/^changedAt,[\w,]+\n$/);
    for (const bad of ['--csv --json', '--csv --account 12', '--group-by colour'])
      expect(await cli('changes', ...bad.split(' '))).toMatchObject({ code: 2, stdout: '' });
  });

  it('has a target once, although a redelivery has split its event differently', async () => {
    const { change, write, json, entryOf } = await withJournal();
    const targets = ['a', 'b'].map((name) => entryOf(name).target);
    await write(change('a', 0, { targets, id: 'same' }), change('b', 0, { id: 'same' }));
    expect(names(await json()).sort()).toEqual(['a', 'b']);
  });

  it('fits the terminal, and keeps hostile names as text there and in a spreadsheet', async () => {
    const { change, write, text, entryOf } = await withJournal();
    const hostile = ['=1+1', ' +cmd', '@SUM(A1)', '-2', '\t=1', 'a;=1', '"\n=1', '\u001b[2J\u202e', '語'.repeat(200)];
    const targets = [{ ...entryOf('a').target, name: 'long-'.repeat(50) }];
    await write(...hostile.map((name, index) => change('a', index, { sourceIdentity: name, action: name, targets })));
    onTestFinished(() => vi.unstubAllEnvs());
    for (const width of [80, 120]) {
      vi.stubEnv('COLUMNS', String(width));
      for (const since of ['1d', '7d']) {
        const lines = (await text('--since', since)).trimEnd().split('\n');
        expect(lines).toHaveLength(hostile.length + 1);
        for (const line of lines) expect(line).toMatch(new RegExp(`^[ -~…]{60,${width}}$`));
      }
    }
    for (const more of [[], ['--group-by', 'caller']]) {
      const csv = await text('--csv', ...more);
      expect(parse(csv)).toHaveLength(hostile.length + 1);
      for (const cell of parse(csv).flat()) expect(cell).not.toMatch(/(^|;)\s*[=+@-]|\p{Cc}/u);
    }
  });

  it('takes an event with an absurd year, and so does explain, even one that is already stored', async () => {
    const { send, settle, cli, json, table, entryOf } = await withJournal();
    await send(queueChanged('a', { eventTime: '+275000-01-01T00:00:00Z' }));
    await settle();
    expect(names(await json())).toEqual(['a']);
    const { target } = entryOf('a');
    const schedule = await readSchedule(table, target);
    const causes = schedule.causes.map((cause) => ({ ...cause, changedAt: 8e15 }));
    await replaceSchedule(table, target, { ...schedule, causes }, Date.now());
    expect(await cli('explain', 'a')).toMatchObject({ code: 0, stdout: expect.stringContaining('SetQueueAttr') });
  });
});
