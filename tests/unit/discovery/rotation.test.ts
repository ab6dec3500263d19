// @module-tag scale
import { afterAll, beforeAll, expect, it } from 'vitest';
import { MINUTE } from '../../../shared/clock.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { takeTurn } from '../../../shared/discovery/kinds.ts';
import { createScanner } from '../../../shared/discovery/scan.ts';
import { connectCluster } from '../../../shared/kubernetes/client.ts';
import { createDiscovery } from '../../../worker/discovery.ts';
import { providerConfig } from '../../fixtures/matching/objects.ts';
import { KINDS, objectOfKind, PROVIDER_CONFIGS } from '../../support/kinds.ts';
import { times } from '../../support/objects.ts';
import { startStandIn } from '../../support/stand-in.ts';
import { stoppedClock } from '../clusters/clock.ts';

/** A hundred API groups of ten kinds each. The first kind of each of the first fifty groups is in use. */
const kinds = times(1000, (n) => ({
  ...KINDS.queue,
  apiVersion: `group${n % 100}.aws.upbound.io/v1beta1`,
  kind: `Kind${n}`,
  plural: `kind${n}s`,
}));

const clock = stoppedClock();
const found = new Set();
let standIn;
let client;
let round;

/** Syncs a minute later, and gives the paths that it asked for. */
async function nextMinute(commands = []) {
  const paths = [];
  standIn.intercept(({ path }) => void paths.push(path));
  clock.time += MINUTE;
  await round(commands);
  return paths;
}

beforeAll(async () => {
  standIn = await startStandIn({ watchSecond: 1 });
  for (const kind of [...kinds, ...PROVIDER_CONFIGS]) standIn.install(kind);
  standIn.apply(providerConfig('default', '111122223333', PROVIDER_CONFIGS[0]));
  for (const kind of kinds.slice(0, 50)) standIn.apply(objectOfKind(kind, 'old'));
  client = connectCluster(standIn.access, { clock });
  const sendToHub = async ({ report }) => {
    for (const { name } of report?.found ?? []) found.add(name);
  };
  const { config } = configFrom({});
  round = createDiscovery(
    { config, clock, scanner: createScanner(config, clock), api: client.api(), sendToHub, log() {} },
    new AbortController().signal,
  );
  await nextMinute();
});

afterAll(async () => {
  client.close();
  await standIn.close();
});

it('an idle sync makes at most 15% of one request for each kind, and lists every empty kind within ten', async () => {
  const listed = new Set();
  for (let minute = 0; minute < 10; minute++) {
    const paths = await nextMinute();
    expect(paths.length).toBeLessThanOrEqual(150);
    for (const path of paths) listed.add(path.split('/').at(-1));
  }
  expect(kinds.filter(({ plural }) => !listed.has(plural))).toEqual([]);
});

it('every kind of ProviderConfig is read within two syncs, and a change lists only the kinds in use again', async () => {
  standIn.apply(providerConfig('default', '444455556666', PROVIDER_CONFIGS[0]));
  found.clear();
  const paths = [...(await nextMinute()), ...(await nextMinute())];
  expect(new Set(paths.filter((path) => path.endsWith('providerconfigs'))).size).toBe(PROVIDER_CONFIGS.length);
  expect([...found]).toEqual(['old']);
  expect(paths.length).toBeLessThanOrEqual(2 * 150 + 50);
});

it('a new object has the empty kinds of its API group listed in the same sync', async () => {
  const group = kinds.filter(({ apiVersion }) => apiVersion === kinds[7].apiVersion);
  for (const kind of group) standIn.apply(objectOfKind(kind, `with-${kind.plural}`));
  expect((await nextMinute()).length).toBeLessThan(200);
  expect(group.filter(({ plural }) => !found.has(`with-${plural}`))).toEqual([]);
});

it('a request to sync lists every kind at once', async () => {
  for (const kind of [kinds[160], kinds[990]]) standIn.apply(objectOfKind(kind, `asked-${kind.plural}`));
  await nextMinute([{ type: 'sync' }]);
  expect([...found]).toEqual(expect.arrayContaining(['asked-kind160s', 'asked-kind990s']));
});

it('a late sync takes the turns that were missed, and a few empty kinds take no turns', () => {
  const ids = kinds.map(({ kind }) => kind);
  const dueAfter = (some, minutes) => takeTurn(some, { after: 'Kind9', at: 0 }, minutes * MINUTE).due.size;
  expect([0, 1.2, 3, 60].map((minutes) => dueAfter(ids, minutes))).toEqual([100, 100, 300, 1000]);
  expect(dueAfter(ids.slice(0, 90), 1)).toBe(90);
});
