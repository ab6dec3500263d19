import { describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { chooseContexts, parseGivenName } from '../../../cli/commands/coverage/contexts.ts';
import { fleetOf } from '../../../cli/commands/coverage/fleet.ts';
import { CONTEXTS_AT_ONCE } from '../../../cli/commands/coverage/many-clusters.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { clusterName } from '../../../shared/fields.ts';
import { ACCOUNT, arn } from '../../fixtures/events/builders.ts';
import { runCli, scratchFolder } from '../../support/cli.ts';
import { KINDS, objectOfKind } from '../../support/kinds.ts';
import { annotated } from '../../support/objects.ts';
import { startStandIn } from '../../support/stand-in.ts';

describe('the contexts to read', () => {
  const choose = (names, options) => chooseContexts({ names, current: names[0] }, options);
  const eks = (account, name) => `arn:aws:eks:eu-west-1:${account}:cluster/${name}`;

  it.each([
    [{}, ['a']],
    [{ context: ['b', 'a'] }, ['b', 'a']],
    [{ context: ['b', 'a', 'b'] }, ['b', 'a']],
    [{ context: ['c,d'] }, ['c,d']],
    [{ allContexts: true }, ['a', 'b', 'c,d']],
  ])('are, for %j, %j', (options, contexts) => {
    expect(choose(['a', 'b', 'c,d'], options).map(({ context }) => context)).toEqual(contexts);
  });

  it.each([
    [{ context: ['a', 'typo'] }, 'has no context "typo"; its contexts are: a, b'],
    [{ allContexts: true, cluster: ['prod'] }, '--cluster NAME=CONTEXT'],
    [{ allContexts: true, cluster: ['prod=typo'] }, 'has no context "typo"'],
    [{ allContexts: true, cluster: ['prod=a', 'prod=b'] }, 'more than one context'],
  ])('are refused for %j', ({ cluster = [], ...options }, cause) => {
    expect(() => choose(['a', 'b'], { ...options, cluster: cluster.map(parseGivenName) })).toThrow(cause);
  });

  it.each([
    [eks(ACCOUNT, 'Shop_Prod'), 'shop-prod'],
    ['ada@example.com@shop.eu-west-1.eksctl.io', 'shop'],
    ['gke_project_europe-west1-b_shop', 'shop'],
    ['kubernetes-admin@kubernetes', 'kubernetes-admin-kubernetes'],
  ])('give the cluster of %s the name %s', (context, name) => {
    expect(choose([context], {})).toMatchObject([{ name }]);
  });

  it('never give two clusters one name, whichever of them are read', () => {
    const long = 'x'.repeat(50);
    const all = [
      'prod',
      eks(ACCOUNT, 'prod'),
      eks('444455556666', 'prod'),
      'lab',
      'a=b',
      '本番',
      '検証',
      long,
      `${long}2`,
    ];
    const cluster = [parseGivenName('lab=a=b')];
    const names = choose(all, { allContexts: true, cluster }).map(({ name }) => name);
    expect(new Set(names.map((name) => clusterName.parse(name))).size).toBe(all.length);
    expect([names[0], names[4]]).toEqual(['prod', 'lab']);
    expect(choose(all, { context: [all[1]], cluster })[0].name).toBe(names[1]);
  });
});

it('does not let a cluster hide the slow objects of a copy that has its uids', () => {
  const outline = (context, slowObjects) => ({
    ...{ context, name: context, uids: new Set(['same']), slowObjects, unlistedKinds: 0, assumedKinds: 0 },
    ...{ totals: { objects: 1, routable: 1, covered: 0, unknownAccount: 0 }, load: {} },
  });
  const fleet = fleetOf([outline('prod', 0), outline('restored', 1)], { check: true }, configFrom({}).config);
  expect(fleet).toMatchObject({ totals: { clusters: 2 }, check: { result: 'failed' } });
});

describe('kubenudge coverage, with several contexts', { timeout: 60_000 }, () => {
  const queue = (name, spec = {}) =>
    objectOfKind(KINDS.queue, name, { spec, status: { atProvider: { arn: arn('sqs', name) } } });
  const uncovered = (name) => queue(name, { forProvider: { keySecretRef: { name: 'key' } } });

  async function clusterWith(objects, { readsAnnotations = true } = {}) {
    const cluster = await startStandIn();
    onTestFinished(() => cluster.close());
    cluster.install(KINDS.queue, { declares: readsAnnotations ? ['status.lastHandledReconcileAt'] : [] });
    for (const object of objects) cluster.apply(object);
    return cluster;
  }

  const entryOf = (name, cluster) => parse(cluster.kubeconfig(name));

  function coverage(entries, flags, settings = {}) {
    const lists = ['clusters', 'users', 'contexts'].map((list) => [list, entries.flatMap((entry) => entry[list])]);
    const cwd = scratchFolder({
      fleet: JSON.stringify(Object.fromEntries(lists)),
      'kubenudge.yaml': JSON.stringify(settings),
    });
    return runCli(['coverage', '--kubeconfig', 'fleet', ...flags], { cwd });
  }

  it('has a row for each cluster, names each context that it could not read, and says what the total lacks', async () => {
    const [prod, lab, down] = await Promise.all([
      clusterWith([queue('a'), queue('b')]),
      clusterWith([uncovered('c')]),
      clusterWith([queue('d')]),
    ]);
    lab.install(KINDS.role);
    lab.intercept(({ path }) => (path.endsWith('/roles') ? { status: 403 } : undefined));
    down.intercept(() => 'drop');
    const [unusable, loggedOut] = [entryOf('unusable', prod), entryOf('logged-out', prod)];
    unusable.clusters[0].cluster['insecure-skip-tls-verify'] = true;
    loggedOut.users[0].user = { exec: { command: 'false' } };
    const entries = [loggedOut, entryOf('down', down), unusable, entryOf('prod', prod), entryOf('lab', lab)];

    const { code, stdout, stderr } = await coverage(entries, ['--all-contexts', '--check']);

    expect(code).toBe(1);
    expect(stdout).toMatch(/^prod +prod +2 +2 +2 +12 +0.2 +passed +yes$/m);
    expect(stdout).toMatch(/^lab +lab +1 +1 +0 +6 +6 +incomplete +partly$/m);
    expect(stdout).toMatch(/^down( +-){6} +incomplete +no$/m);
    expect(stdout).toMatch(/^TOTAL +2 clusters +3 +3 +2 +18 +6.2 +incomplete +partly$/m);
    expect(stdout).toMatch(
      /^logged-out could not be read: no-credentials.*\ndown .* unreachable.*\nunusable .*insecure/m,
    );
    const lack =
      '3 contexts that could not be read (logged-out, down, unusable) and 1 kind that could not be listed (in lab)';
    expect(stdout).toContain(`The total leaves out ${lack}.`);
    expect(stderr).toContain(lack);
  });

  it('counts a cluster once, by the context that shows the most, and gives the report of that context alone', async () => {
    const [prod, lab, empty] = await Promise.all([
      clusterWith([queue('a')]),
      clusterWith([queue('a')]),
      clusterWith([]),
    ]);
    prod.install(KINDS.role);
    prod.intercept(({ path, headers }) =>
      headers['impersonate-user'] && path.endsWith('/roles') ? { status: 403 } : undefined,
    );
    const viewer = entryOf('viewer', prod);
    viewer.users[0].user.as = 'viewer';
    const entries = [viewer, ...Object.entries({ prod, lab, empty }).map((each) => entryOf(...each))];

    const [all, one] = await Promise.all([
      coverage(entries, ['--all-contexts', '--json', '--plan', '--check']),
      coverage(entries, ['--context', 'prod', '--json', '--plan', '--check']),
    ]);

    const fleet = JSON.parse(all.stdout);
    expect(all.code).toBe(0);
    expect(fleet).toMatchObject({
      complete: true,
      totals: { clusters: 3, objects: 2, covered: 2 },
      check: { result: 'passed' },
      unread: [],
      clusters: [
        { context: 'prod', otherContexts: ['viewer'] },
        { context: 'lab', connectCommand: 'kubenudge connect lab --kubeconfig fleet --context lab --manage-polls' },
        { context: 'empty', otherContexts: [] },
      ],
    });
    expect(fleet.clusters[0].report).toEqual(JSON.parse(one.stdout));
    expect(all.stderr).toContain('warning: empty: no objects were found, so nothing was checked');
  });

  it('prints whole commands for each cluster, and fails the check for the one with a slow object', async () => {
    const slow = annotated(uncovered('b'), { 'crossplane.io/poll-interval': '12h' });
    const [prod, old] = await Promise.all([
      clusterWith([queue('a'), slow]),
      clusterWith([queue('c')], { readsAnnotations: false }),
    ]);
    const eks = `arn:aws:eks:eu-west-1:${ACCOUNT}:cluster/prod`;
    const flags = [
      '--context',
      eks,
      '--context',
      'old',
      '--cluster',
      'lab=old',
      '--forwarded',
      'eu-west-1',
      '--plan',
      '--check',
    ];

    const { code, stdout, stderr } = await coverage([entryOf(eks, prod), entryOf('old', old)], flags);

    expect(stdout.match(/kubenudge (?!status)[^`\n]*--[^`\n]*/g)).toEqual([
      `kubenudge connect prod --kubeconfig fleet --context ${eks} --manage-polls`,
      'kubenudge coverage --kubeconfig fleet --context old --cluster lab --forwarded eu-west-1 --check --standing-in',
    ]);
    expect(stdout).toMatch(/^old +lab .* passed +yes\nTOTAL .* failed +yes$/m);
    expect([code, stderr]).toEqual([1, expect.stringContaining(`poll slowly: 1 (in ${eks})`)]);
  });

  it("goes by the keys of providerConfigs that name each context's cluster", async () => {
    const bucket = objectOfKind(KINDS.bucket, 'assets', {
      status: { atProvider: { id: 'assets', region: 'eu-west-1' } },
    });
    const cluster = async () => {
      const started = await clusterWith([]);
      started.install(KINDS.bucket);
      started.apply(bucket);
      return started;
    };
    const entries = [entryOf('prod', await cluster()), entryOf('lab', await cluster())];
    const providerConfigs = { 'prod:default': ACCOUNT, 'elsewhere:default': ACCOUNT };

    const { stdout, stderr } = await coverage(entries, ['--all-contexts', '--json'], { providerConfigs });

    expect(JSON.parse(stdout).clusters.map(({ report }) => report.totals.covered)).toEqual([1, 0]);
    expect(stderr).toMatch(/for elsewhere are left out.*\nwarning: lab: the account of 1 /);
  });

  it('cuts the list of ProviderConfigs that lack an account, except with --json', async () => {
    const cluster = await clusterWith([]);
    cluster.install(KINDS.bucket);
    for (let index = 100; index < 160; index++) {
      const spec = { providerConfigRef: { name: `c${index}` } };
      cluster.apply(objectOfKind(KINDS.bucket, `b${index}`, { spec, status: { atProvider: { id: `b${index}` } } }));
    }
    const run = (...flags) => coverage([entryOf('prod', cluster)], ['--context', 'prod', ...flags]);

    const [text, json] = await Promise.all([run(), run('--json')]);

    expect(text.stderr).toContain('c149 and 10 more, which --json lists.');
    expect(json.stderr).toContain('c158, c159.');
  });

  it('keeps the form of its JSON where --all-contexts finds only one', async () => {
    const { stdout } = await coverage([entryOf('prod', await clusterWith([queue('a')]))], ['--all-contexts', '--json']);
    expect(JSON.parse(stdout)).toMatchObject({ totals: { clusters: 1 }, clusters: [{ context: 'prod' }] });
  });

  it('fails where each cluster fits the budget of an account, and together they do not', async () => {
    const objects = [queue('a'), uncovered('b'), uncovered('c')];
    const cluster = () => clusterWith(objects, { readsAnnotations: false });
    const entries = [entryOf('prod', await cluster()), entryOf('lab', await cluster())];
    const settings = { budgets: { service: { nudges: 3, per: '10m' } } };

    const [checked, planned] = await Promise.all([
      coverage(entries, ['--all-contexts', '--standing-in', '--poll', '12h', '--json'], settings),
      coverage(entries, ['--all-contexts', '--plan'], settings),
    ]);

    const budget = `service/${ACCOUNT}/sqs`;
    expect([checked.code, planned.code]).toEqual([1, 1]);
    expect(JSON.parse(checked.stdout)).toMatchObject({
      check: { result: 'failed', slowObjects: 0, overdrawn: [{ budget, passSeconds: 800, everySeconds: 600 }] },
      clusters: Array(2).fill({ report: { check: { result: 'passed' } } }),
    });
    expect(planned.stdout).toMatch(new RegExp(`Do not set all these flags.*\n +${budget} takes 800s`));
  });

  it('reads a few contexts side by side, and no more', async () => {
    const cluster = await clusterWith([queue('a')]);
    let [reading, most] = [0, 0];
    let release;
    const together = new Promise((resolve) => {
      release = resolve;
    });
    cluster.intercept(async ({ path }) => {
      if (path === '/api') most = Math.max(most, ++reading);
      if (reading === CONTEXTS_AT_ONCE) release();
      await together;
      if (path.startsWith('/openapi')) reading--;
    });
    const entries = Array.from({ length: 3 * CONTEXTS_AT_ONCE }, (_, index) => entryOf(`c${index}`, cluster));

    const { code, stdout } = await coverage(entries, ['--all-contexts']);

    expect([code, most]).toEqual([0, CONTEXTS_AT_ONCE]);
    expect(stdout).toMatch(/c1 is the same cluster as c0, which is counted once.*and 6 more, which --json lists/s);
  });
});
