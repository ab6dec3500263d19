import { describe, expect, it } from 'vitest';
import { queueChanged, queueObject, recordObject, recordsChanged, roleArnOf } from '../../cli/local/sample.ts';
import { notify } from '../../functions/discover/notify/notify.ts';
import { hubRule, sourceRules } from '../../infra/clouds/aws/subscriptions/rules.ts';
import { notificationResources } from '../../infra/stack/notifications.ts';
import { MINUTE, systemClock } from '../../shared/clock.ts';
import { configFrom } from '../../shared/config/load.ts';
import { LIMITS } from '../../shared/limits.ts';
import { createEventReader } from '../../shared/matching/read.ts';
import { readControl } from '../../shared/table/control.ts';
import { times } from '../support/objects.ts';
import { eventually, patched } from '../support/pipeline.ts';
import { nextSync, registerWorker, startWorker } from '../support/worker.ts';
import { matches } from '../unit/infra/event-pattern.ts';
import { ACCOUNT, fakeAws, startAdmin } from './admin/support.ts';

const FEED = { account: ACCOUNT, region: 'us-east-1' };
const PROVIDER = roleArnOf('provider');

const by = (role: string, session = 'session', userAgent = 'aws-sdk-go-v2/1.40.0') => ({
  userAgent,
  userIdentity: {
    arn: `arn:aws:sts::${ACCOUNT}:assumed-role/${role}/${session}`,
    sessionContext: { sessionIssuer: { arn: roleArnOf(role) } },
  },
});
const DANA = by('admin', 'dana@example.com', 'Mozilla/5.0');

/** The stand-in serves no Events, so this takes them. tests/cluster has them on a real API server. */
function eventsIn({ server }, answer = { status: 201, body: {} }) {
  const posted = [];
  server.intercept(({ method, path, body }) => {
    if (method !== 'POST' || !path.endsWith('/events')) return undefined;
    posted.push(body);
    return answer;
  });
  return posted;
}

async function start(settings = {}, options = {}) {
  const admin = await startAdmin({ settings: { budgets: { enabled: false }, ...settings }, ...options });
  const bus = async () => (await fetch(`${admin.url}/bus`)).json();
  return {
    ...admin,
    bus,
    details: async (type: string) =>
      (await bus()).filter((each) => each['detail-type'] === type).map((each) => each.detail),
    async tick(...events) {
      if (events.length > 0) await admin.send(...events);
      await admin.settle();
      await admin.invoke('discover', {});
      await admin.settle();
    },
  };
}

describe('notifications and Kubernetes Events', () => {
  it('cost no call while they are off', async () => {
    const { cluster, tick, calls } = await start();
    const prod = await cluster('prod', [queueObject('a')]);
    const posted = eventsIn(prod);
    await tick(queueChanged('a', DANA));
    expect(patched(prod)).toEqual(['a']);
    expect(posted).toEqual([]);
    expect(calls.filter((call) => /outbox|"told"|PutEvents/.test(JSON.stringify(call)))).toEqual([]);
  });

  it("tell of an outside change once, and not of a controller's own write", async () => {
    const { cluster, tick, details, bus, runtime } = await start({ notifications: true });
    const prod = await cluster('prod', ['a', 'b'].map(queueObject), { events: true, controllerRoles: [PROVIDER] });
    const posted = eventsIn(prod);
    const change = queueChanged('a', DANA);
    await tick(change, queueChanged('b', by('provider')), queueChanged('none', DANA));
    await tick(change);

    const changedAt = new Date(change.detail.eventTime).toISOString();
    expect(await details('Outside Change')).toEqual([
      {
        version: 1,
        id: expect.any(String),
        summary: 'dana@example.com (via console) changed Queue a in prod: sqs:SetQueueAttributes',
        caller: {
          name: 'dana@example.com',
          principal: roleArnOf('admin'),
          session: 'dana@example.com',
          via: 'console',
        },
        changeCount: 1,
        firstAt: changedAt,
        lastAt: changedAt,
        eventIds: [change.detail.eventID],
        actions: ['sqs:SetQueueAttributes'],
        feeds: [`${ACCOUNT}/us-east-1`],
        targetCount: 1,
        targets: [{ cluster: 'prod', kind: 'Queue.sqs.aws.upbound.io', name: 'a' }],
      },
    ]);
    expect(posted).toMatchObject([{ involvedObject: { name: 'a' }, message: expect.stringContaining('dana@') }]);

    // The hub's and the members' rules are the same, and a user's own rule for another source widens the hub's.
    const { config } = configFrom({ events: [{ source: 'shop', name: 'Outside Change', ids: 'resources' }] });
    const patterns = [hubRule('local', config), ...sourceRules('local', config)].flatMap(
      ({ pattern }) => pattern ?? [],
    );
    const [event] = await bus();
    for (const each of await bus()) expect(patterns.filter((pattern) => matches(pattern, each))).toEqual([]);
    expect(
      patterns.some((pattern) => matches(pattern, { ...event, 'detail-type': 'Outside Change', source: 'shop' })),
    ).toBe(true);
    expect(createEventReader(runtime.config)(event)).toMatchObject({ type: 'ignored' });
    const hearingItself = { notifications: true, events: [{ source: 'kubenudge', name: 'Any', ids: 'resources' }] };
    expect(() => configFrom(hearingItself)).toThrow(/its own notifications/);
  });

  it('are bounded in a storm, and still name the person who made one change by hand', { tags: ['scale'] }, async () => {
    const { cluster, tick, details } = await start({ notifications: {} });
    const hosts = times(130, (index) => `h${index}.example.com`);
    const records = hosts.map((host, index) => recordObject(`r${index}`, 'Z1', host));
    const posted = eventsIn(await cluster('prod', [...records, ...['a', 'b'].map(queueObject)], { events: true }));
    const crowd = times(15, (index) => queueChanged('b', by(`job-${index}`)));
    await tick(recordsChanged('Z1', hosts), recordsChanged('Z1', hosts));
    expect(await details('Outside Change')).toMatchObject([
      { changeCount: 2, targetCount: 130, targets: { length: 10 } },
    ]);
    expect(posted.splice(0)).toHaveLength(LIMITS.kubernetesEventsPerTick);

    await tick(recordsChanged('Z1', hosts), ...crowd, queueChanged('a', by('admin', '<!channel>"', 'Mozilla/5.0')));
    const [, first, ...others] = await details('Outside Change');
    expect(first.summary).toMatch(/^\?\?channel\?\? \(via console\) changed Queue/);
    expect(others).toHaveLength(LIMITS.callersNotified);
    expect(others.reduce((sum, { changeCount }) => sum + changeCount, 0)).toBe(16);
    expect(posted.map(({ involvedObject }) => involvedObject.name)).toContain('a');
  });

  it('hold up no nudge while the bus and the cluster refuse them, and keep their ids until the bus takes them', async () => {
    const offered = [];
    const refuse = ({ Entries }) => ({
      FailedEntryCount: 1,
      Entries: Entries.map(() => ({ ErrorCode: 'InternalFailure' })),
    });
    const deny = () => {
      throw new Error('denied');
    };
    const take = ({ Entries }) => ({ Entries: Entries.map(() => ({ EventId: 'id' })) });
    const answers = [deny, refuse, take];
    const events = await fakeAws({
      PutEvents(input) {
        const outside = input.Entries.filter(({ DetailType }) => DetailType === 'Outside Change');
        offered.push(outside.map(({ Detail }) => JSON.parse(Detail).id));
        return answers.shift()(input);
      },
    });
    const { cluster, tick, logs } = await start({ notifications: true }, { endpoints: { events } });
    const prod = await cluster('prod', ['a', 'b'].map(queueObject), { events: true });
    const posted = eventsIn(prod, { status: 403, body: {} });
    await tick(queueChanged('a', DANA));
    await tick(queueChanged('b', DANA));
    expect(patched(prod)).toEqual(['a', 'b']);
    await tick();
    await tick();

    const [a, b] = offered[1];
    expect(a).not.toBe(b);
    expect(offered).toEqual([[a], [a, b], [a, b]]);
    expect(posted).toHaveLength(2);
    expect(logs.filter(({ message }) => message === 'Kubernetes Events not recorded')).toHaveLength(2);
  });

  it('give each change one id, although ticks overlap and one crashes after it has sent', async () => {
    const { cluster, send, settle, runtime, table, queues } = await start({ notifications: true });
    await cluster('prod', ['a', 'b'].map(queueObject));
    const sent = new Map();
    async function publish(notifications) {
      for (const { id, eventIds } of notifications.map(({ detail }) => JSON.parse(detail))) sent.set(id, eventIds);
      return [];
    }
    const tickOn = async (its) => notify({ ...runtime, table: its, queues, publish }, await readControl(table), []);
    const changes = ['a', 'b'].map((name) => queueChanged(name, DANA));

    await send(changes[0]);
    await settle();
    await expect(tickOn({ ...table, deleteMany: () => Promise.reject(new Error('crash')) })).rejects.toThrow('crash');
    await send(changes[1]);
    await settle();
    await Promise.all([table, table, table].map(tickOn));
    await tickOn(table);
    expect([...sent.values()]).toEqual(changes.map(({ detail }) => [detail.eventID]));
  });

  it("go to the topic, unless a member has put them on the stack's bus", async () => {
    const topicArn = `arn:aws:sns:us-east-1:${ACCOUNT}:drift`;
    const { cluster, tick, bus, runtime } = await start({ notifications: { topicArn } });
    await cluster('prod', [queueObject('a')]);
    await tick(queueChanged('a', DANA));
    const rule = notificationResources({ stage: 'local', config: runtime.config }).NotificationsRule.Properties;
    const pattern = JSON.parse(JSON.stringify(rule.EventPattern).replace('{"Ref":"AWS::AccountId"}', `"${ACCOUNT}"`));
    const [event] = await bus();
    expect([event, { ...event, account: '444455556666' }].map((each) => matches(pattern, each))).toEqual([true, false]);
    expect(rule.Targets).toMatchObject([{ Arn: topicArn, InputPath: '$.detail.summary' }]);
  });

  it('reach a cluster through its worker, and none that is paused, in shadow mode or has not opted in', async () => {
    const admin = await start({ workers: ['edge'] });
    const edge = await admin.context('edge');
    await edge.apply(queueObject('a'));
    await registerWorker(admin, 'edge');
    await admin.json('clusters', 'add', 'edge', '--events');
    await startWorker(admin, 'edge', edge.access);
    await nextSync(admin, 'edge');
    const others = { paused: { events: true }, shadow: { events: true, shadow: true }, plain: {} };
    const elsewhere = [];
    for (const [name, settings] of Object.entries(others))
      elsewhere.push(eventsIn(await admin.cluster(name, [queueObject('a')], settings)));
    await admin.json('pause', '--cluster', 'paused');
    const posted = eventsIn(edge);
    // `route` may go by the registrations of two seconds ago.
    await systemClock.sleep(2000);

    await admin.tick(queueChanged('a', DANA));
    await eventually(() => expect(posted).toMatchObject([{ reason: 'OutsideChange', involvedObject: { name: 'a' } }]));
    expect([elsewhere.flat(), await admin.bus()]).toEqual([[], []]);
  });

  it("tell of each change of a feed's state, of unannounced changes, and of a kind that loses cover", async () => {
    let ahead = 0;
    const clock = { ...systemClock, now: () => Date.now() + ahead };
    const { cluster, tick, details, signalsOf, sync } = await start({ notifications: true }, { clock });
    const names = ['a', 'b', 'c', 'd'];
    // In shadow mode no sweep sends a nudge, which would explain a write.
    await cluster('prod', names.map(queueObject), { controllerRoles: [PROVIDER], shadow: true });
    await tick();
    await tick(...signalsOf(FEED));
    await tick();
    async function pass(span: number) {
      ahead += span;
      await sync('prod');
      await tick();
    }
    await pass(30 * MINUTE);
    expect((await details('Feed State Change')).map(({ summary }) => summary)).toEqual(
      ['unheard', 'live', 'silent'].map((state) => `The feed ${ACCOUNT}/us-east-1 is now ${state}`),
    );

    for (const some of [['a', 'b'], ['c'], ['d']]) {
      const eventTime = new Date(clock.now()).toISOString();
      await tick(...some.map((name) => queueChanged(name, { ...by('provider'), eventTime })));
      // That is the longest that a verdict waits for the cloud's history.
      await pass(41 * MINUTE);
      expect((await details('Unannounced Change')).at(-1)).toMatchObject({ targetCount: some.length });
      expect(await details('Kind Lost Cover')).toHaveLength(some.includes('a') ? 0 : 1);
    }
    expect(await details('Unannounced Change')).toHaveLength(3);
    expect(await details('Kind Lost Cover')).toMatchObject([{ kinds: [{ cluster: 'prod' }], kindCount: 1 }]);
  });
});
