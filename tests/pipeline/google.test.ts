import { describe, expect, it } from 'vitest';
import { MINUTE, systemClock } from '../../shared/clock.ts';
import { canaryTopicOf, FILTER_DIGEST } from '../../shared/clouds/google/canary.ts';
import { POLL_ANNOTATION } from '../../shared/controllers/poll-interval.ts';
import { PROJECT, PUSHER, push, TOPIC, topicObject, topicUpdated, WITH_GOOGLE } from '../support/google.ts';
import { eventually, patched } from '../support/pipeline.ts';
import { startAdmin } from './admin/support.ts';

const FEED = { account: PROJECT, region: 'google' };

/** A stack whose clock a test moves on, with topics in two projects. */
async function start(clusterSettings = {}) {
  let ahead = 0;
  const clock = { ...systemClock, now: () => Date.now() + ahead };
  const admin = await startAdmin({ clock, settings: { ...WITH_GOOGLE, polls: { after: '0s' } } });
  const gke = await admin.context('gke');
  await gke.install(TOPIC, { declares: ['status.lastHandledReconcileAt'] });
  for (const object of [topicObject('orders'), topicObject('trial', 'shop-test')]) await gke.apply(object);
  const runGuard = await admin.guard(gke);
  await admin.register('gke', clusterSettings);
  /** Lets some minutes pass, then has Pub/Sub push these entries, and the cluster be synced twice. */
  async function after(minutes, entriesNow = () => []) {
    ahead += minutes * MINUTE;
    await runGuard();
    for (const entry of entriesNow()) expect(await push(admin.url, entry)).toBe(202);
    await admin.settle();
    for (let syncs = 0; syncs < 2; syncs++) {
      await admin.invoke('discover', {});
      await admin.settle();
      await admin.sync('gke');
      await admin.settle({ delayed: true });
    }
  }
  const canary = () => admin.signalsOf(FEED);
  const stateOf = async () => (await admin.call('status', {})).feeds.find(({ account }) => account === PROJECT).state;
  return { ...admin, gke, after, canary, stateOf };
}

it('wakes the object that a push reports, once, and sets junk aside', async () => {
  const { url, gke, count, depth, settle } = await start();
  const entry = topicUpdated('orders');
  expect([await push(url, entry), await push(url, 'junk')]).toEqual([202, 202]);
  await eventually(() => expect(patched(gke)).toEqual(['orders']));

  // Pub/Sub delivers at least once.
  await push(url, entry);
  await eventually(() => expect(count('route.duplicate')).toBe(1));
  await settle();
  expect([patched(gke), (await depth('events-dead')).ready]).toEqual([['orders'], 1]);
});

describe("a project's feed", () => {
  it("is proven by its own stack's canary, and by nothing else", async () => {
    const { after, canary, stateOf, url } = await start();
    const refused = () =>
      canary().map((each) => ({ ...each, protoPayload: { ...each.protoPayload, status: { code: 7 } } }));
    await after(0, () => [topicUpdated('unmanaged'), topicUpdated(canaryTopicOf(`other-${PUSHER}`)), ...refused()]);
    expect(await stateOf()).toBe('unheard');
    await after(0, () => [topicUpdated(canaryTopicOf(PUSHER).replace(FILTER_DIGEST, '0'.repeat(8)))]);
    expect(await stateOf()).toBe('unproven');
    expect((await fetch(`${url}/feeds/${PROJECT}/google`, { method: 'POST' })).status).toBe(202);
    await eventually(async () => expect(await stateOf()).toBe('live'));
    await after(18);
    expect(await stateOf()).toBe('silent');
  });

  it('gives long polls in its project alone, and has them stood in for while it is silent', async () => {
    const { after, canary, gke, stateOf } = await start({ managePolls: true });
    const pollOf = async (name) => (await gke.find(topicObject(name))).metadata.annotations?.[POLL_ANNOTATION];
    await after(0, canary);
    const granted = await pollOf('orders');
    expect([granted, await pollOf('trial')]).toEqual([expect.any(String), undefined]);

    gke.patches.length = 0;
    await after(18);
    await after(11);
    expect(await stateOf()).toBe('silent');
    expect(new Set(patched(gke))).toEqual(new Set(['orders']));
    expect(await pollOf('orders')).toBe(granted);
  });
});
