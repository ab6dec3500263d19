import { describe, expect, it } from 'vitest';
import {
  checkCanaries,
  checkFeeds,
  checkGlobalServices,
  checkHeartbeats,
} from '../../../functions/admin/doctor/feeds.ts';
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
  const overviewOf = (...feeds) => ({ feeds, unplaced: { routes: 0, inGap: 0, unproven: 0, unheard: 0 } });
  const heard = { heardAt: 0, canaryAt: 0, routes: 1, gaps: [] };
  const project = (more) => ({ account: 'shop-prod', region: 'google', ...heard, ...more });
  const member = (more) => ({ account: '111122223333', region: 'us-east-1', ...heard, ...more });

  it.each([
    [{ state: 'unheard', heardAt: undefined }, /--cloud google` with it in `projects`/],
    [{ state: 'silent' }, /Pub\/Sub cannot push; see docs\/google\.md/],
    [{ state: 'unproven', rulesDiffer: true }, /--cloud google`, whose sink has another filter/],
  ])('for a project that is %j', (fault, fix) => {
    expect(checkFeeds(overviewOf(project(fault))).fix).toMatch(fix);
  });

  it('for each of two clouds', () => {
    const overview = overviewOf(member({ state: 'silent' }), project({ state: 'silent' }));
    expect(checkFeeds(overview).fix).toMatch(/runbook\.md#silence.*google\.md/);
    expect(checkHeartbeats(overview, config).fix).toMatch(/for a heartbeat.*--cloud google/);
  });

  it('for a listed project that was never heard', () => {
    const check = checkHeartbeats(overviewOf(member({ state: 'live' })), { ...config, accounts: ['shop-prod'] });
    expect(check).toMatchObject({
      detail: 'nothing has come from shop-prod',
      fix: expect.stringContaining('--cloud google'),
    });
  });

  it("and asks no project for AWS's global services", () => {
    const overview = overviewOf(member({ state: 'live' }), project({ state: 'live' }));
    const checks = [
      checkHeartbeats(overview, config),
      checkGlobalServices(overview),
      checkCanaries(overview),
      checkFeeds(overview),
    ];
    expect(checks.map(({ result }) => result)).toEqual(['passed', 'passed', 'passed', 'passed']);
  });
});
