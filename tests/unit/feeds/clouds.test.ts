import { describe, expect, it } from 'vitest';
import {
  checkCanaries,
  checkFeeds,
  checkGlobalServices,
  checkHeartbeats,
} from '../../../functions/admin/doctor/feeds.ts';
import { checkHistory } from '../../../functions/admin/doctor/history.ts';
import { isAwsRegion } from '../../../shared/clouds/aws/arn.ts';
import { CLOUDS, cloudOfAccount, cloudOfFeed, cloudOfService, HOME, scopeIdsOf } from '../../../shared/clouds/index.ts';
import { CLOUD_SETTINGS } from '../../../shared/config/clouds.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { serviceOf } from '../../../shared/model/key.ts';

describe('a cloud is never mistaken for another', () => {
  it('is in both lists', () => {
    expect(CLOUDS.map(({ name }) => name)).toEqual(CLOUD_SETTINGS.map(({ name }) => name));
  });

  it("has a label for its feeds that is no other's, and no region", () => {
    const labels = CLOUDS.filter((cloud) => cloud !== HOME).map(({ feeds }) => feeds.label);
    expect(new Set(labels).size).toBe(CLOUDS.length - 1);
    expect(labels.filter((label) => label === undefined || isAwsRegion(label))).toEqual([]);
  });

  it.each([
    ['111122223333', 'aws'],
    ['af1c2a9e-0b7d-4c35-9a41-52d8e7b3c0aa', 'azure'],
    ['shop-prod', 'google'],
    ['example.com:shop-prod', 'google'],
  ])('by the account %s', (id, name) => {
    expect(CLOUDS.filter(({ account }) => account.pattern.test(id))).toEqual([cloudOfAccount(id)]);
    expect(cloudOfAccount(id).name).toBe(name);
  });

  it("by a feed whose account looks like AWS's", () => {
    const feed = { account: '111122223333', region: 'google' };
    expect(cloudOfFeed(feed).name).toBe('google');
    expect(scopeIdsOf(feed)).toEqual(['111122223333/google', '*/google']);
  });

  it.each(['aws:iam:role/a', 'azure:/subscriptions/a', 'google:iam:projects/a'])('by the service of %s', (key) => {
    expect(cloudOfService(serviceOf(key)).name).toBe(key.split(':')[0]);
  });
});

describe('doctor names the fix of the cloud at fault', () => {
  const { config } = configFrom({});
  const overviewOf = (...feeds) => ({
    feeds,
    inUse: feeds,
    unplaced: { routes: 0, inGap: 0, unproven: 0, unheard: 0 },
  });
  const hub = { stage: 'test', region: 'eu-west-1', account: '999900001111' };
  const { silentAfter } = config.timing;
  const stack = { stackFlags: ['--stage', 'test'], hub, accounts: [], startedAt: 0, now: silentAfter + 1, silentAfter };
  const heard = { heardAt: 0, canaryAt: 0, routes: 1, gaps: [] };
  const project = (more) => ({ account: 'shop-prod', region: 'google', ...heard, ...more });
  const member = (more) => ({ account: '111122223333', region: 'us-east-1', ...heard, ...more });

  it.each([
    [{ state: 'unheard', heardAt: undefined }, /--cloud google` with it in `projects`/],
    [{ state: 'silent' }, /Pub\/Sub cannot push; see docs\/google\.md/],
    [{ state: 'unproven', rulesDiffer: true }, /--cloud google`, whose sink has another filter/],
  ])('for a project that is %j', (fault, fix) => {
    expect(checkFeeds(overviewOf(project(fault)), stack).fix).toMatch(fix);
  });

  it('for each of two clouds', () => {
    const overview = overviewOf(member({ state: 'silent' }), project({ state: 'silent' }));
    expect(checkFeeds(overview, stack).fix).toMatch(/operating\.md#silence.*google\.md/);
    expect(checkHeartbeats(overview, stack).fix).toMatch(/operating\.md#silence.*google\.md/);
  });

  it('for each state of one cloud, with the feeds that need it', () => {
    const overview = overviewOf(
      member({ state: 'silent' }),
      member({ state: 'unheard', region: 'eu-north-1', heardAt: undefined }),
      member({ state: 'no-calls', region: 'eu-west-2' }),
    );
    expect(checkFeeds(overview, stack).fix.split(/ (?=For )/)).toEqual([
      expect.stringMatching(/^For 111122223333\/us-east-1: its rules were disabled/),
      expect.stringMatching(
        /^For 111122223333\/eu-north-1: .* --stage test --region eu-west-1 --account 999900001111`/,
      ),
      expect.stringMatching(/^For 111122223333\/eu-west-2: the trail there is off/),
    ]);
  });

  it('for an Azure subscription, however many AWS feeds are silent before it', () => {
    const members = Array.from({ length: 9 }, (_, n) => member({ state: 'silent', account: `11112222333${n}` }));
    const subscription = {
      ...heard,
      account: 'af1c2a9e-0b7d-4c35-9a41-52d8e7b3c0aa',
      region: 'global',
      state: 'silent',
    };
    const { fix } = checkFeeds(overviewOf(...members, subscription), stack);
    expect(fix).toMatch(/and 6 more: .*#silence\. For af1c2a9e\S+: nothing has changed in it lately/);
  });

  it('for a feed with other rules, beside one whose canaries have stopped', () => {
    const overview = overviewOf(project({ state: 'unproven', rulesDiffer: true }), member({ state: 'no-calls' }));
    expect(checkCanaries(overview, stack)).toMatchObject({
      result: 'failed',
      fix: expect.stringMatching(/another filter.*the trail there is off/),
    });
  });

  it('for a feed that only routes of unknown account may depend on', () => {
    const unplaced = { routes: 1, inGap: 1, unproven: 0, unheard: 0 };
    const { fix } = checkFeeds({ ...overviewOf(project({ state: 'silent', routes: 0 })), unplaced }, stack);
    expect(fix).toMatch(/^For shop-prod\/google: its canary's job has stopped/);
  });

  it('for a history that has no role, beside one that is too busy', () => {
    const feeds = [
      member({ state: 'live', history: { state: 'too-busy' } }),
      member({ state: 'live', region: 'eu-west-2', history: { state: 'no-role' } }),
    ];
    expect(checkHistory(overviewOf(...feeds), hub, 0, config.timing).fix).toMatch(
      /#history.*leave its history role on/,
    );
  });

  it("and never the members' template in the hub's own account and region", () => {
    const own = (more) => member({ account: hub.account, region: hub.region, ...more });
    const fixes = [
      checkFeeds(overviewOf(own({ state: 'unheard', heardAt: undefined })), stack),
      checkFeeds(overviewOf(own({ state: 'unproven', canaryAt: undefined })), stack),
      checkCanaries(overviewOf(own({ state: 'live', rulesDiffer: true })), stack),
      checkHeartbeats(overviewOf(), { ...stack, accounts: [hub.account] }),
      checkHistory(overviewOf(own({ state: 'live', history: { state: 'no-role' } })), hub, 0, config.timing),
    ].map(({ fix }) => fix);
    expect(fixes).toEqual(Array(5).fill(expect.not.stringContaining('template')));
    expect(fixes).not.toContain(undefined);
    const elsewhere = own({ state: 'unheard', heardAt: undefined, region: 'us-east-1' });
    expect(checkFeeds(overviewOf(elsewhere), stack).fix).toContain('subscriptions template');
  });

  it('even on a new stack, unless a first signal is all that is missing', () => {
    const fresh = { ...stack, now: silentAfter };
    const awaited = member({ state: 'unproven', firstAt: 0, canaryAt: undefined });
    const resultWith = (...more) => checkFeeds(overviewOf(awaited, ...more), fresh).result;
    expect(resultWith()).toBe('skipped');
    expect(resultWith(project({ state: 'unheard', heardAt: undefined }))).toBe('warning');
    for (const fault of [{ state: 'silent' }, { state: 'no-calls' }, { state: 'unproven', rulesDiffer: true }])
      expect(resultWith(project({ firstAt: 0, ...fault }))).toBe('failed');
  });

  it('for a listed project that was never heard', () => {
    const check = checkHeartbeats(overviewOf(member({ state: 'live' })), { ...stack, accounts: ['shop-prod'] });
    expect(check).toMatchObject({
      detail: 'nothing has come from shop-prod',
      fix: expect.stringContaining('--cloud google'),
    });
  });

  it("and asks no project for AWS's global services", () => {
    const overview = overviewOf(member({ state: 'live' }), project({ state: 'live' }));
    const checks = [
      checkHeartbeats(overview, stack),
      checkGlobalServices(overview, stack, ['iam']),
      checkCanaries(overview, stack),
      checkFeeds(overview, stack),
    ];
    expect(checks.map(({ result }) => result)).toEqual(['passed', 'passed', 'passed', 'passed']);
  });
});
