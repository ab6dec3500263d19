/** `route`, discovery, the tallying and `report` on a table in memory, with the default timing and a clock that a test moves. */

import { gather } from '../../../cli/commands/report/gather.ts';
import { summarise } from '../../../cli/commands/report/summary.ts';
import { calledBy, queueChanged, roleArnOf } from '../../../cli/local/sample.ts';
import { respond } from '../../../functions/admin/respond.ts';
import { tallyJournal } from '../../../functions/discover/journal.ts';
import { routeBatch } from '../../../functions/route/batch.ts';
import { createJournal } from '../../../functions/route/journal.ts';
import { createStrays } from '../../../functions/route/strays.ts';
import { VERSION } from '../../../shared/admin/protocol.ts';
import { DAY, HOUR, MINUTE } from '../../../shared/clock.ts';
import { groupBy } from '../../../shared/collections.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { applyReport } from '../../../shared/discovery/apply.ts';
import { createScanner } from '../../../shared/discovery/scan.ts';
import { weighFindings } from '../../../shared/evidence/findings.ts';
import { createEventReader } from '../../../shared/matching/read.ts';
import { kindId } from '../../../shared/model/target.ts';
import { parseNudge } from '../../../shared/queues/nudges.ts';
import { cacheControl, putCluster, readControl } from '../../../shared/table/control.ts';
import { readEntries } from '../../../shared/table/inventory.ts';
import { putClusterSync, readKindSync, unsynced } from '../../../shared/table/syncs.ts';
import { readUnannounced } from '../../../shared/table/unannounced.ts';
import { memoryTable } from '../../simulation/world/table.ts';
import { EPOCH, World } from '../../simulation/world/world.ts';
import { hearFeed } from '../../support/feeds.ts';
import { KINDS, objectOfKind, targetOfKind } from '../../support/kinds.ts';

export const arnOf = (name: string) => `arn:aws:sqs:us-east-1:123456789012:${name}`;

/** A stack whose cluster has had these upjet queues for an hour. */
export async function startHub(names: string[], { controllerRoles = [roleArnOf('provider')], atProvider = {} } = {}) {
  const state = { now: EPOCH };
  const items = new Map();
  const written = [];
  const [counted, measured, logs, nudged, events] = [[], [], [], [], []];
  async function call(what, effect) {
    if (what.startsWith('puts')) written.push(what.replace(/^puts (\d+ from )?/, ''));
    return effect();
  }
  const world = new World(1);
  const table = memoryTable(world, items, call, {
    onPut: ({ waiting }) => waiting && nudged.push(waiting[0].target.name),
  });
  const { config } = configFrom({});
  const clock = { now: () => state.now, random: () => world.random.next() };
  const context = {
    table,
    config,
    clock,
    region: 'us-east-1',
    telemetry: {
      log: (_, message, fields) => logs.push({ message, ...fields }),
      count: (name) => counted.push(name),
      measure: (name, value) => measured.push({ name, value }),
    },
    queues: {
      async send(queue, messages) {
        const bodies = messages.map(({ body }) => body);
        if (queue === 'events') events.push(...bodies);
        else nudged.push(...bodies.flatMap((body) => parseNudge(body)?.target.name ?? []));
      },
    },
  };
  const connection = { type: 'secret', secretId: 'test' };
  const register = (name) =>
    putCluster(table, { name, connection, controllerRoles, shadow: false, addedBy: '', addedAt: state.now });
  await register('test');
  const route = {
    ...context,
    control: cacheControl(table, clock),
    read: createEventReader(config),
    recordFeed: async () => {},
    journal: createJournal(context),
    strays: createStrays(context),
  };
  const deadline = () => ({ at: state.now + MINUTE, signal: new AbortController().signal });

  const objects = new Map();
  const scanner = createScanner(config, clock);
  const kindSync = async (kind) => (await readKindSync(table, 'test', kind)) ?? unsynced('test', kind);
  let versions = [];
  async function sync() {
    for (const some of groupBy(objects.values(), ({ kind }) => kindId(kind)).values()) {
      const [{ kind }] = some;
      const events = versions.filter((object) => kindId(object) === kindId(kind)).map((object) => ({ object }));
      const api = {
        list: async () => ({ objects: some.map(({ object }) => object), resourceVersion: '1' }),
        watch: async () => ({ events, resourceVersion: '1' }),
        declares: async () => true,
      };
      const scan = { api, accounts: { of() {}, digestFor() {} }, relistBefore: 0, revision: async () => '1' };
      for await (const report of scanner.scan(scan, kind, (await kindSync(kind)).cursor))
        await applyReport(context, await kindSync(kind), report);
    }
    versions = [];
    await putClusterSync(table, { cluster: 'test', startedAt: state.now, syncedAt: state.now, failingKinds: 0 });
  }
  function add(name, { kind = KINDS.queue, ...given } = {}) {
    const metadata = { uid: name, generation: 1, creationTimestamp: new Date(state.now).toISOString() };
    const conditions = ['Ready', 'Synced'].map((type) => ({ type, status: 'True' }));
    const status = { atProvider: { arn: arnOf(name), ...atProvider, ...given.atProvider }, conditions };
    const spec = { forProvider: { region: 'us-east-1' } };
    objects.set(name, { kind, object: objectOfKind(kind, name, { metadata, spec, status }) });
    versions.push(structuredClone(objects.get(name).object));
  }
  const targetOf = (name) => ({
    ...targetOfKind(objects.get(name).kind, name),
    uid: objects.get(name).object.metadata.uid,
  });
  async function hear(name, detail, earlier = 0) {
    const event = queueChanged(name, { ...detail, eventTime: new Date(state.now - earlier).toISOString() });
    events.push(JSON.stringify(event));
    // Each invocation has time for one step, and puts the rest of an event's targets back on the queue.
    for (let body = events.shift(); body; body = events.shift()) {
      const failed = await routeBatch(route, [{ messageId: name, body }], { ...deadline(), at: state.now });
      if (failed.size > 0) throw new Error(logs.at(-1).error);
    }
  }

  const environment = { KUBENUDGE_STACK: 'kubenudge-test', KUBENUDGE_QUEUE_PREFIX: '/123456789012/kubenudge-test-' };
  const answers = [];
  async function callAdmin(operation, input) {
    const request = { version: VERSION, operation, input };
    const answer = await respond({ ...context, environment, right: 'reader' }, request, { at: state.now + DAY });
    answers.push(Buffer.byteLength(JSON.stringify(answer)));
    if (answer.error) throw new Error(answer.error.message);
    return answer.output;
  }

  const hub = {
    context,
    route,
    /** What `route` has put back on its queue. */
    events,
    state,
    table,
    /** The partition of each write. */
    written,
    stored: () => [...items.values()].map((partition) => [...partition.items.values()]),
    logs,
    nudged,
    targetOf,
    register,
    sync,
    count: (metric) => counted.filter((each) => each === metric).length,
    measured: (metric) => measured.filter(({ name }) => name === metric).map(({ value }) => value),
    after(span) {
      state.now += span;
      return hub;
    },
    add,
    async apply(name, how) {
      add(name, how);
      await sync();
    },
    /** Changes an object in the cluster. Discovery sees that at its next sync. */
    update(name, change) {
      change(objects.get(name).object);
      versions.push(structuredClone(objects.get(name).object));
    },
    async edit(name) {
      hub.update(name, ({ metadata }) => metadata.generation++);
      await sync();
    },
    drift: (name, earlier?) => hear(name, {}, earlier),
    hearFeed: (span) => hearFeed(context, { account: '123456789012', region: 'us-east-1' }, span),
    ownWrite: (name) => hear(name, calledBy('provider')),
    async tick() {
      await sync();
      await tallyJournal(context, await readControl(table), deadline());
    },
    /** What costs the object its cover, if anything. */
    async finding(name) {
      const [entry] = await readEntries(table, [targetOf(name)]);
      return weighFindings(await readUnannounced(table, 'test', state.now))(await kindSync(entry.target), entry);
    },
    /** The size in bytes of each answer that a report has had. */
    answers,
    report: async (within = 7 * DAY, place = {}) =>
      summarise(await gather(Object.assign(callAdmin, { stackFlags: [] }), within, place)),
  };
  for (const name of names) add(name);
  await sync();
  await hub.after(HOUR + MINUTE).tick();
  return hub;
}
