import { describe, expect, it } from 'vitest';
import { assess } from '../../../cli/commands/coverage/assess.ts';
import { plan } from '../../../cli/commands/coverage/plan.ts';
import { surveyObjects } from '../../../cli/commands/coverage/scan.ts';
import { formatCoverage } from '../../../cli/commands/coverage/text/kinds.ts';
import { HOUR } from '../../../shared/clock.ts';
import { GAPS_BY_CLOUD } from '../../../shared/clouds/gaps.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { KNOWN_GAPS, knownGapOf } from '../../../shared/matching/gaps.ts';
import { ACCOUNT, arn, RESOURCE_GROUP } from '../../fixtures/events/builders.ts';
import { ack, azure, community, upjet } from '../../fixtures/matching/objects.ts';

const { config } = configFrom({ azure: { secretId: 'azure' }, providerConfigs: { default: ACCOUNT } });
const STORAGE = `${RESOURCE_GROUP}/providers/Microsoft.Storage/storageAccounts/shop`;

const coverageOf = (object) => assess(surveyObjects([object], { config, poll: HOUR }), 10 * HOUR);

const aws = (kind, fields = {}) => upjet(kind, 'a', fields);
const arm = (kind, fields = {}) => azure(kind, STORAGE, fields);
const withSpec = (object, spec) => ({ ...object, spec: { ...object.spec, ...spec } });
const gapOf = (object) => knownGapOf(object)?.name;

describe('a known gap', () => {
  it.each([
    ['eks-token', aws('ClusterAuth.eks')],
    ['eks-token', withSpec(community('Cluster.eks', 'a'), { writeConnectionSecretToRef: { name: 'kubeconfig' } })],
    ['eks-token', withSpec(community('Cluster.eks', 'a'), { publishConnectionDetailsTo: { name: 'kubeconfig' } })],
    ['upgrades-itself', withSpec(aws('Cluster.eks'), { writeConnectionSecretToRef: { name: 'endpoint' } })],
    ['maintenance', aws('Broker.mq')],
    ['maintenance', community('CacheCluster.cache', 'a')],
    ['maintenance', ack('Cluster.memorydb', {})],
    ['expires', aws('APIKey.appsync')],
    ['also-data-plane', arm('SubscriptionRule.servicebus')],
    ['changed-by-statements', arm('MSSQLFirewallRule.sql')],
    [undefined, aws('Queue.sqs')],
    [undefined, aws('Instance.rds', { maxAllocatedStorage: 500, autoMinorVersionUpgrade: true })],
    [undefined, arm('ServiceBusNamespace.servicebus')],
    [undefined, arm('Table.other')],
  ])('is %s for every object of a kind (%#)', (name, object) => {
    expect(gapOf(object)).toBe(name);
  });

  it.each([
    ['scales-itself', arm, 'EventHubNamespace.eventhub', { autoInflateEnabled: true }, { autoInflateEnabled: false }],
    ['storage-grows', arm, 'FlexibleServer.dbformysql', {}, { storage: { autoGrowEnabled: false } }],
    ['expires', aws, 'CapacityReservation.ec2', { endDate: '2031-01-01T00:00:00Z' }, { endDate: '' }],
    ['schedule-ends', aws, 'Schedule.autoscaling', { recurrence: '' }, { recurrence: '0 6 * * *' }],
    ['schedule-ends', aws, 'ScheduledAction.redshift', { schedule: 'at(2031-01-01T00:00:00)' }, { schedule: 'cron()' }],
    ['retention-ends', aws, 'Snapshot.redshiftserverless', { retentionPeriod: 1 }, { retentionPeriod: -1 }],
    ['awaits-domain-validation', aws, 'Certificate.acm', { status: 'PENDING_VALIDATION' }, { status: 'ISSUED' }],
    ['awaits-approval', arm, 'SharedPrivateLinkService.search', { status: 'Pending' }, { status: 'Approved' }],
    ['held-by-a-service', aws, 'EIP.ec2', { networkInterface: 'eni-0aa11bb2' }, { instance: 'i-0aa11bb2' }],
    ['held-by-a-service', aws, 'EIP.ec2', { instance: '' }, { instance: 'i-0aa11bb2' }],
    ['changed-by-end-users', aws, 'TopicSubscription.sns', { protocol: 'email' }, { protocol: 'sqs' }],
  ])('is %s for only some objects of a kind (%#)', (name, make, kind, fields, plainFields) => {
    expect([gapOf(make(kind, fields)), gapOf(make(kind, plainFields))]).toEqual([name, undefined]);
  });

  const server = arm('FlexibleServer.dbforpostgresql');
  const standby = { mode: 'ZoneRedundant' };

  it.each([
    ['asked for', withSpec(server, { forProvider: { highAvailability: standby } })],
    ['asked for only at creation', withSpec(server, { initProvider: { highAvailability: standby } })],
    ['only observed', arm('FlexibleServer.dbforpostgresql', { highAvailability: standby })],
    ['in a list, as in an older version', withSpec(server, { forProvider: { highAvailability: [standby] } })],
    [
      'in a namespaced kind',
      {
        ...withSpec(server, { forProvider: { highAvailability: standby } }),
        apiVersion: 'dbforpostgresql.azure.m.upbound.io/v1beta1',
      },
    ],
  ])('is found by a field that is %s', (_, object) => {
    expect(gapOf(object)).toBe('fails-over');
  });

  it.each([[[]], [null], [{ mode: '' }], ['none']])('is not found by a block that is %j', (highAvailability) => {
    expect(gapOf(withSpec(server, { forProvider: { highAvailability } }))).toBeUndefined();
  });

  it('holds while either the wish or the cloud has the setting', () => {
    const observed = arm('FlexibleServer.dbformysql', { storage: [{ autoGrowEnabled: true }] });
    expect(gapOf(withSpec(observed, { forProvider: { storage: [{ autoGrowEnabled: false }] } }))).toBe('storage-grows');
  });

  it.each(['pending-acceptance', 'PendingAcceptance', 'PENDING_ACCEPTANCE'])('knows the state %s', (state) => {
    expect(gapOf(ack('VPCEndpoint.ec2', {}, { state }))).toBe('awaits-acceptance');
  });

  it.each(['aws', 'azure'])('has a name that no other subject of %s uses', (name) => {
    const written = Object.entries(import.meta.glob('../../../shared/clouds/*/gaps/*.ts', { eager: true }))
      .filter(([path]) => path.includes(`/${name}/`) && !path.endsWith('/index.ts'))
      .flatMap(([, file]) => Object.values(file))
      .flatMap(Object.values)
      .filter((value) => value.reason);
    expect(Object.keys(GAPS_BY_CLOUD[name])).toHaveLength(written.length);
  });

  it('has the same meaning in each cloud that uses its name', () => {
    for (const [name, { objects, ...meaning }] of Object.values(GAPS_BY_CLOUD).flatMap(Object.entries))
      expect(KNOWN_GAPS[name], name).toEqual({ ...meaning, objects: expect.arrayContaining(objects) });
  });
});

describe('coverage', () => {
  it.each([
    ['no', upjet('Object.s3', 'logo.png', { bucket: 'assets', key: 'logo.png' })],
    ['partly', azure('Container.storage', `${STORAGE}/blobServices/default/containers/logs`)],
  ])('says %s for a kind with a known gap although it is routable, and counts no saving', (canPollLess, object) => {
    const coverage = coverageOf(object);
    expect(coverage.kinds).toMatchObject([{ routable: 1, canPollLess, computedCallsPerHour: { now: 1, after: 1 } }]);
    expect(formatCoverage(coverage)).toMatch(/\(known-gap\): .*data-plane calls/);
  });

  it('gives each object of a kind its own reason', () => {
    const servers = [{ autoGrowEnabled: true }, { highAvailability: { mode: 'SameZone' } }, {}].map(
      (fields, index) => ({
        ...arm('FlexibleServer.dbforpostgresql', fields),
        metadata: { name: `db-${index}` },
      }),
    );
    const coverage = assess(surveyObjects(servers, { config, poll: HOUR }), 10 * HOUR);
    expect(coverage.kinds).toMatchObject([{ objects: 3, covered: 1, canPollLess: 'partly' }]);
    expect(formatCoverage(coverage)).toMatch(/db-0: its storage grows by itself.*\n.*db-1: it fails over by itself/);
  });

  it('blocks a long flag for a provider whose poll renews a token', () => {
    const cluster = withSpec(community('Cluster.eks', 'prod', {}, { arn: arn('eks', 'cluster/prod') }), {
      writeConnectionSecretToRef: { name: 'kubeconfig' },
    });
    const plans = plan(surveyObjects([cluster], { config, poll: HOUR }), 10 * HOUR);
    expect(plans).toMatchObject([{ action: 'blocked', flag: null, blockers: [{ reason: 'renews-credential' }] }]);
  });

  it.each([
    upjet('EmailIdentity.sesv2', 'example.com', { arn: arn('ses', 'identity/example.com') }),
    upjet('VPCPeeringConnection.ec2', 'pcx-0aa11bb2', { acceptStatus: 'active' }),
    community('Job.batch', 'nightly', {}, { jobArn: arn('batch', 'job/nightly') }),
  ])('says partly for a $kind, whose state can move days later with no event', (object) => {
    expect(coverageOf(object).kinds).toMatchObject([{ canPollLess: 'partly', gap: expect.any(String) }]);
  });

  it.each([
    ['pendingAcceptance', 'partly'],
    ['available', 'yes'],
  ])('judges a kind that seldom waits by its objects: an endpoint that is %s gives %s', (state, canPollLess) => {
    expect(coverageOf(upjet('VPCEndpoint.ec2', 'vpce-0aa11bb2', { state })).kinds).toMatchObject([{ canPollLess }]);
  });
});
