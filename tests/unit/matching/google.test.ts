import { describe, expect, it } from 'vitest';
import { reduceEntry } from '../../../shared/clouds/google/entry.ts';
import { isServiceCalled, keysForName, serviceOfGroup } from '../../../shared/clouds/index.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { ownCoverOf } from '../../../shared/coverage/object.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { knownGapOf } from '../../../shared/matching/gaps.ts';
import { createIdentifier } from '../../../shared/matching/identify.ts';
import { samePrincipal } from '../../../shared/matching/principals.ts';
import { createEventReader } from '../../../shared/matching/read.ts';
import { sameResource, serviceOf } from '../../../shared/model/key.ts';
import { auditEntry, PROJECT, PROJECT_NUMBER } from '../../fixtures/events/google.ts';
import { gcp } from '../../fixtures/matching/objects.ts';

const { config } = configFrom({});
const [read, identify] = [createEventReader(config), createIdentifier(config)];

const wakes = (entry, object, clues = {}) =>
  (read(entry).keys ?? []).some((key) => identify(object, clues).keys.some((route) => sameResource(key, route)));

const P = `projects/${PROJECT}`;
const BY_NUMBER = `projects/${PROJECT_NUMBER}`;
const ELSEWHERE = 'projects/acme-test';
const COMPUTE = 'https://www.googleapis.com/compute/v1';
const ROBOT = `builder@${PROJECT}.iam.gserviceaccount.com`;
const OTHER_ROBOT = `backup@${PROJECT}.iam.gserviceaccount.com`;
const KEY = `${P}/locations/us/keyRings/main/cryptoKeys/db`;
const CLUSTER = `${P}/locations/us-east1-b/clusters/blue`;

const topic = (name, project = P) => gcp('Topic.pubsub', `${project}/topics/${name}`);
const topicCall = (method = 'UpdateTopic', more = {}) =>
  auditEntry('pubsub', `google.pubsub.v1.Publisher.${method}`, `${P}/topics/jobs`, more);
const vm = (zone, fields = {}) => gcp('Instance.compute', `${P}/zones/${zone}/instances/gate`, fields);
const urlMap = (mapId) => gcp('URLMap.compute', `${P}/global/urlMaps/front`, { mapId });
const firewall = (name, project = P) => gcp('Firewall.compute', `${project}/global/firewalls/${name}`);
const metric = (name) => gcp('Metric.logging', name, { project: PROJECT });
const enabled = (api) => gcp('ProjectService.cloudplatform', `${PROJECT}/${api}.googleapis.com`, { project: PROJECT });
const routine = (datasetId) => gcp('Routine.bigquery', `${P}/datasets/${datasetId}/routines/score`, { datasetId });
const statement = (name, metadata) =>
  auditEntry('bigquery', 'google.cloud.bigquery.v2.JobService.Query', `${P}/${name}`, { payload: { metadata } });
const record = (name, type, managedZone = 'outer') =>
  gcp('RecordSet.dns', `${P}/managedZones/${managedZone}/rrsets/${name}/${type}`, { managedZone });
const pool = (name, cluster = 'blue') =>
  gcp('NodePool.container', `${PROJECT}/us-east1-b/${cluster}/${name}`, {
    project: PROJECT,
    location: 'us-east1-b',
    cluster,
  });
const version = (number) => gcp('SecretVersion.secretmanager', `projects/${number}/secrets/token/versions/3`);
const sqlUser = (instance) => gcp('User.sql', `app//${instance}`, { instance, project: PROJECT });
const grant = (kind, resource, role, member, fields = {}) =>
  gcp(kind, `${resource}/${role}/${member.toLowerCase()}`, { role, member, ...fields });
const projectGrant = (role, member, project = PROJECT) =>
  grant('ProjectIAMMember.cloudplatform', project, role, member, { project });
const withDelta = (policyDelta) => ({ payload: { serviceData: { policyDelta } } });
const projectPolicy = (more) => auditEntry('cloudresourcemanager', 'SetIamPolicy', P, more);
const dnsChange = (change, more = {}) =>
  auditEntry('dns', 'dns.changes.create', 'managedZones/outer', { payload: { request: { change } }, ...more });

const KIM = projectGrant('roles/viewer', 'user:Kim@example.com');
const LEE = projectGrant('roles/viewer', 'user:lee@example.com');
const AUDIT = gcp('ProjectIAMAuditConfig.cloudplatform', `${PROJECT}/audit_config/allServices`, {
  project: PROJECT,
  service: 'allServices',
});

/** What an entry is, the entry, the objects that it wakes, and those that sleep through it. */
const CASES = [
  [
    'a relative name',
    topicCall(),
    [topic('jobs')],
    [topic('Jobs'), topic('jobs', ELSEWHERE), gcp('Subscription.pubsub', `${P}/subscriptions/jobs`)],
  ],
  [
    'a full name',
    auditEntry('pubsub', 'UpdateTopic', `//pubsub.googleapis.com/${P}/topics/jobs`),
    [topic('jobs')],
    [topic('mail')],
  ],
  [
    "a project's number",
    auditEntry('compute', 'v1.compute.instances.stop', `${BY_NUMBER}/zones/us-east1-b/instances/gate`),
    [vm('us-east1-b'), gcp('AttachedDisk.compute', `${P}/zones/us-east1-b/instances/gate/logs`)],
    [vm('us-east1-c'), gcp('Instance.compute', `${ELSEWHERE}/zones/us-east1-b/instances/gate`)],
  ],
  [
    'a name that two services have',
    auditEntry('redis', 'UpdateInstance', `${P}/locations/us-east1/instances/a`),
    [gcp('Instance.redis', `${P}/locations/us-east1/instances/a`)],
    [gcp('Instance.filestore', `${P}/locations/us-east1/instances/a`)],
  ],
  [
    'a name that leaves `global` out',
    auditEntry('cloudbuild', 'UpdateBuildTrigger', `${P}/triggers/7`),
    [gcp('Trigger.cloudbuild', `${P}/locations/global/triggers/7`)],
    [gcp('Trigger.cloudbuild', `${P}/locations/us-east1/triggers/7`)],
  ],
  [
    'a bucket, whatever project the object believes it to be in',
    auditEntry('storage', 'storage.buckets.update', 'projects/_/buckets/logs'),
    [
      gcp('Bucket.storage', 'logs', { project: PROJECT }),
      gcp('Bucket.storage', 'acme-test/logs', { project: 'acme-test' }),
    ],
    [gcp('Bucket.storage', 'logs-2'), gcp('BucketObject.storage', 'logs-a/b', { bucket: 'logs', name: 'a/b' })],
  ],
  [
    'a network, which holds its peerings',
    auditEntry('compute', 'v1.compute.networks.removePeering', `${P}/global/networks/hub`),
    [gcp('NetworkPeering.compute', 'hub/out', { network: `${COMPUTE}/${P}/global/networks/hub` })],
    [
      gcp('NetworkPeering.compute', 'hub/out', { network: `${COMPUTE}/${ELSEWHERE}/global/networks/hub` }),
      gcp('Subnetwork.compute', `${P}/regions/us-east1/subnetworks/a`, { network: 'hub' }),
    ],
  ],
  [
    'a node pool, in a zone',
    auditEntry('container', 'SetNodePoolSize', `${P}/zones/us-east1-b/clusters/blue/nodePools/gpu`),
    [pool('gpu'), gcp('Cluster.container', CLUSTER)],
    [pool('cpu'), pool('gpu', 'green')],
  ],
  ['a cluster', auditEntry('container', 'UpdateCluster', CLUSTER), [pool('gpu')], [pool('gpu', 'green')]],
  [
    "a key's new version, which only the labels name",
    auditEntry('cloudkms', 'CreateCryptoKeyVersion', KEY, { labels: { crypto_key_version_id: '4' } }),
    [gcp('CryptoKey.kms', KEY), gcp('CryptoKeyVersion.kms', `${KEY}/cryptoKeyVersions/4`)],
    [gcp('CryptoKeyVersion.kms', `${KEY}/cryptoKeyVersions/3`)],
  ],
  [
    'a collection, with the name in the request',
    auditEntry('logging', 'CreateLogMetric', `${P}/metrics`, { payload: { request: { metric: { name: 'web/5xx' } } } }),
    [gcp('Metric.logging', 'web/5xx', { project: PROJECT })],
    [gcp('Metric.logging', '5xx', { project: PROJECT })],
  ],
  [
    "BigQuery's older format",
    auditEntry('bigquery', 'tableservice.insert', `${P}/datasets/crm/tables`, {
      payload: {
        serviceData: { tableInsertRequest: { resource: { tableName: { datasetId: 'crm', tableId: 'leads' } } } },
      },
    }),
    [gcp('Table.bigquery', `${PROJECT}/crm/leads`, { project: PROJECT, datasetId: 'crm' })],
    [gcp('Dataset.bigquery', `${P}/datasets/crm`)],
  ],
  [
    "a database's user, under its instance",
    auditEntry('cloudsql', 'cloudsql.users.delete', `instances/${PROJECT}:main`),
    [sqlUser('main')],
    [sqlUser('spare'), gcp('Database.sql', `${P}/instances/main/databases/app`)],
  ],
  [
    "Cloud Run's first API",
    auditEntry('run', 'ReplaceService', `namespaces/${PROJECT}/services/api`, { labels: { location: 'us-east1' } }),
    [gcp('V2Service.cloudrun', `${P}/locations/us-east1/services/api`)],
    [gcp('V2Service.cloudrun', `${P}/locations/us-west1/services/api`)],
  ],
  [
    'a secret that both sides know only by number',
    auditEntry('secretmanager', 'DisableSecretVersion', `${BY_NUMBER}/secrets/token/versions/3`),
    [version(PROJECT_NUMBER)],
    [version('17')],
  ],
  [
    'such a secret by its id',
    auditEntry('secretmanager', 'DeleteSecret', `${P}/secrets/token`),
    [version(PROJECT_NUMBER)],
    [topic('token')],
  ],
  [
    'DNS records',
    dnsChange({ deletions: [{ name: 'API.example.com.', type: 'A' }] }),
    [record('api.example.com.', 'A')],
    [record('api.example.com.', 'TXT'), record('api.example.com.', 'A', 'inner')],
  ],
  [
    'a part of a split change of records',
    dnsChange({ deletions: [{ name: 'api.exa', type: 'A' }] }, { split: { totalSplits: 2 } }),
    [record('www.example.com.', 'TXT')],
    [record('www.example.com.', 'TXT', 'inner')],
  ],
  [
    "a policy's delta",
    projectPolicy(
      withDelta({ bindingDeltas: [{ role: 'roles/viewer', member: 'deleted:user:kim@example.com?uid=12' }] }),
    ),
    [KIM],
    [
      LEE,
      AUDIT,
      projectGrant('roles/editor', 'user:kim@example.com'),
      projectGrant('roles/viewer', 'user:kim@example.com', 'acme-test'),
    ],
  ],
  [
    'a delta of audit settings',
    projectPolicy(withDelta({ auditConfigDeltas: [{ service: 'allServices' }] })),
    [AUDIT],
    [KIM],
  ],
  ['a policy with no delta', projectPolicy(), [KIM, LEE, AUDIT], [gcp('Project.cloudplatform', P), topic('jobs')]],
  [
    'a delta that is too large to look up',
    projectPolicy(
      withDelta({
        bindingDeltas: Array.from({ length: LIMITS.keysPerEvent }, (_, n) => ({ role: 'r', member: `m${n}` })),
      }),
    ),
    [KIM],
    [topic('jobs')],
  ],
  [
    "an organization's policy",
    auditEntry('cloudresourcemanager', 'SetIamPolicy', 'organizations/55', { log: 'organizations/55' }),
    [grant('OrganizationIAMMember.cloudplatform', '55', 'roles/viewer', 'allUsers', { orgId: '55' })],
    [grant('FolderIAMMember.cloudplatform', 'folders/55', 'roles/viewer', 'allUsers', { folder: 'folders/55' }), KIM],
  ],
  [
    'the deletion of a service account, by its number',
    auditEntry('iam', 'DeleteServiceAccount', 'projects/-/serviceAccounts/1077', { labels: { email_id: ROBOT } }),
    [
      gcp('ServiceAccount.cloudplatform', `${P}/serviceAccounts/${ROBOT}`),
      gcp('ServiceAccountKey.cloudplatform', `${P}/serviceAccounts/${ROBOT}/keys/9f`),
      projectGrant('roles/viewer', `serviceAccount:${ROBOT}`, 'acme-test'),
    ],
    [projectGrant('roles/viewer', `serviceAccount:${OTHER_ROBOT}`)],
  ],
  [
    "the deletion of a service account's key",
    auditEntry('iam', 'DeleteServiceAccountKey', 'projects/-/serviceAccounts/1077/keys/9f', {
      labels: { email_id: ROBOT },
    }),
    [gcp('ServiceAccountKey.cloudplatform', `${P}/serviceAccounts/${ROBOT}/keys/9f`)],
    [projectGrant('roles/viewer', `serviceAccount:${ROBOT}`)],
  ],
  [
    'the deletion of a topic',
    topicCall('DeleteTopic'),
    [
      gcp('Subscription.pubsub', `${ELSEWHERE}/subscriptions/a`, { topic: `${P}/topics/jobs` }),
      grant('TopicIAMMember.pubsub', `${P}/topics/jobs`, 'roles/viewer', 'allUsers'),
    ],
    [gcp('Subscription.pubsub', `${ELSEWHERE}/subscriptions/a`, { topic: 'jobs' })],
  ],
  [
    'an update of a topic',
    topicCall(),
    [topic('jobs')],
    [
      gcp('Subscription.pubsub', `${P}/subscriptions/a`, { topic: `${P}/topics/jobs` }),
      grant('TopicIAMMember.pubsub', `${P}/topics/jobs`, 'roles/viewer', 'allUsers'),
    ],
  ],
  [
    'the deletion of a project',
    auditEntry('cloudresourcemanager', 'DeleteProject', BY_NUMBER),
    [topic('jobs'), KIM],
    [topic('jobs', ELSEWHERE)],
  ],
  [
    'a service that is turned off',
    auditEntry('serviceusage', 'DisableService', `${BY_NUMBER}/services/pubsub.googleapis.com`),
    [topic('jobs'), enabled('pubsub')],
    [vm('us-east1-b'), enabled('run')],
  ],
  [
    'a statement that alters a dataset',
    statement('datasets/crm', { datasetChange: { reason: 'QUERY' } }),
    [gcp('Dataset.bigquery', `${P}/datasets/crm`)],
    [routine('crm')],
  ],
  [
    'a statement that drops a dataset',
    statement('datasets/crm', { datasetDeletion: { reason: 'QUERY' } }),
    [routine('crm')],
    [routine('ads')],
  ],
  [
    "a statement that revokes a table's grant",
    statement('datasets/crm/tables/leads', {
      tableChange: { bindingDeltas: [{ role: 'roles/viewer', member: 'allUsers' }] },
    }),
    [grant('TableIAMMember.bigquery', `${P}/datasets/crm/tables/leads`, 'roles/viewer', 'allUsers')],
    [grant('TableIAMMember.bigquery', `${P}/datasets/crm/tables/leads`, 'roles/editor', 'allUsers')],
  ],
  ...[`apps/${PROJECT}/firewall/ingressRules`, `apps/${PROJECT}`].map((name) => [
    `all of a firewall's rules, as ${name}`,
    auditEntry('appengine', 'BatchUpdateIngressRules', name),
    [gcp('FirewallRule.appengine', `apps/${PROJECT}/firewall/ingressRules/20`)],
    [gcp('FirewallRule.appengine', 'apps/acme-test/firewall/ingressRules/20')],
  ]),
  [
    "all of a policy's access levels",
    auditEntry('accesscontextmanager', 'ReplaceAccessLevels', 'accessPolicies/8', { log: 'organizations/55' }),
    [gcp('AccessLevel.accesscontextmanager', 'accessPolicies/8/accessLevels/office')],
    [gcp('ServicePerimeter.accesscontextmanager', 'accessPolicies/8/servicePerimeters/office')],
  ],
  [
    'services that are turned on together',
    auditEntry('serviceusage', 'BatchEnableServices', BY_NUMBER, {
      payload: { request: { serviceIds: ['dns.googleapis.com', 'pubsub.googleapis.com'] } },
    }),
    [enabled('dns'), enabled('pubsub')],
    [enabled('run'), topic('jobs')],
  ],
  [
    'such services, with no request',
    auditEntry('serviceusage', 'BatchEnableServices', `${BY_NUMBER}/operations/a1`, { operation: { last: true } }),
    [enabled('dns')],
    [topic('jobs')],
  ],
  [
    'an instance by its number',
    auditEntry('compute', 'v1.compute.instances.stop', `${P}/zones/us-east1-b/instances/7318264509182736451`),
    [vm('us-east1-b', { instanceId: '7318264509182736451' })],
    [vm('us-east1-b', { instanceId: '7318264509182736452' })],
  ],
  [
    'a firewall rule by its number, which no object shows',
    auditEntry('compute', 'v1.compute.firewalls.patch', `${P}/global/firewalls/7318264509182736451`),
    [firewall('ssh'), firewall('web')],
    [firewall('ssh', ELSEWHERE), gcp('Route.compute', `${P}/global/routes/out`)],
  ],
  [
    'a firewall rule by its name',
    auditEntry('compute', 'v1.compute.firewalls.patch', `${P}/global/firewalls/ssh`),
    [firewall('ssh')],
    [firewall('web')],
  ],
  [
    'a router by its number',
    auditEntry('compute', 'v1.compute.routers.patch', `${P}/regions/us-east1/routers/4821`),
    [
      gcp('RouterNAT.compute', `${PROJECT}/us-east1/edge/out`, {
        project: PROJECT,
        region: 'us-east1',
        router: 'edge',
      }),
    ],
    [gcp('Router.compute', `${P}/regions/us-west1/routers/edge`)],
  ],
  [
    "an instance's boot disk by its number",
    auditEntry('compute', 'v1.compute.disks.resize', `${P}/zones/us-east1-b/disks/4821`),
    [vm('us-east1-b', { instanceId: '7', bootDisk: { source: `${COMPUTE}/${P}/zones/us-east1-b/disks/gate` } })],
    [gcp('Disk.compute', `${P}/zones/us-east1-b/disks/data`, { diskId: '4822' })],
  ],
  ...['setIamPolicy', 'delete'].map((verb) => [
    `${verb} on an image by its number`,
    auditEntry('compute', `v1.compute.images.${verb}`, `${P}/global/images/4821`),
    [grant('ImageIAMMember.compute', `${P}/global/images/base`, 'roles/viewer', 'allUsers')],
    [firewall('ssh')],
  ]),
  [
    'the deletion of a network by its number',
    auditEntry('compute', 'v1.compute.networks.delete', `${P}/global/networks/4821`),
    [gcp('Route.compute', `${P}/global/routes/out`, { network: `${COMPUTE}/${P}/global/networks/main` })],
    [gcp('Network.compute', `${P}/global/networks/spare`, { networkId: '4822' })],
  ],
  [
    'a number that the object has only rounded',
    auditEntry('compute', 'v1.compute.urlMaps.patch', `${P}/global/urlMaps/7318264509182736451`),
    [urlMap(JSON.parse('7318264509182736451'))],
    [urlMap(12)],
  ],
  [
    "the deletion of a schema's revision",
    auditEntry('pubsub', 'DeleteSchemaRevision', `${P}/schemas/order@0a1b2c3d`),
    [gcp('Schema.pubsub', `${P}/schemas/order`)],
    [gcp('Topic.pubsub', `${P}/topics/jobs`, { schemaSettings: { schema: `${P}/schemas/order` } })],
  ],
  ...['users/logins', 'apps/storefront/logins', 'projects/created/logins'].map((name) => [
    `a metric that is called ${name}`,
    auditEntry('logging', 'CreateLogMetric', `${P}/metrics`, { payload: { request: { metric: { name } } } }),
    [metric(name), metric(`${P}/metrics/${name}`)],
    [metric('logins')],
  ]),
  [
    'a subscription to a topic that is called `metrics`',
    auditEntry('pubsub', 'CreateSubscription', `${P}/topics/metrics`, {
      payload: { request: { name: `${P}/subscriptions/a` } },
    }),
    [gcp('Subscription.pubsub', `${P}/subscriptions/a`)],
    [topic('a')],
  ],
  [
    'a file whose name looks like a whole one',
    auditEntry('storage', 'storage.objects.update', 'projects/_/buckets/logs/objects/b/c/d'),
    [gcp('BucketObject.storage', 'logs-b/c/d', { bucket: 'logs', name: 'b/c/d' })],
    [gcp('BucketObject.storage', 'logs-d', { bucket: 'logs', name: 'd' })],
  ],
  [
    'a user that is called `apps`',
    auditEntry('cloudsql', 'cloudsql.users.delete', 'instances/orders'),
    [gcp('User.sql', 'apps//orders', { instance: 'orders', project: PROJECT })],
    [sqlUser('spare')],
  ],
  ...Object.entries({
    delete: { name: 'api.example.com.', type: 'A' },
    create: { resourceRecordSet: { name: 'api.example.com.', type: 'A' } },
  }).map(([verb, request]) => [
    `a call to ${verb} one DNS record`,
    auditEntry('dns', `dns.resourceRecordSets.${verb}`, 'managedZones/outer', { payload: { request } }),
    [record('api.example.com.', 'A')],
    [record('api.example.com.', 'TXT'), record('www.example.com.', 'A')],
  ]),
];

describe.each(CASES)('an entry of %s', (_, entry, woken, asleep) => {
  it('wakes its objects, cluster-scoped or namespaced, and no others', () => {
    const namespaced = (object) => ({ ...object, apiVersion: object.apiVersion.replace('.gcp.', '.gcp.m.') });
    expect([...woken, ...woken.map(namespaced)].filter((object) => !wakes(entry, object))).toEqual([]);
    expect(asleep.filter((object) => identify(object).keys.length === 0 || wakes(entry, object))).toEqual([]);
  });

  it('reads the same once it is reduced, and inside a CloudEvent', () => {
    expect(read(reduceEntry(entry))).toEqual(read(entry));
    expect(read({ specversion: '1.0', type: 'google.cloud.audit.log.v1.written', data: entry })).toEqual(read(entry));
  });
});

describe('an entry', () => {
  const failed = { payload: { status: { code: 9 } } };

  it.each([
    ['operation-started', topicCall('UpdateTopic', { operation: { first: true } })],
    ['failed', topicCall('UpdateTopic', failed)],
    ['failed', topicCall('UpdateTopic', { audit: 'policy' })],
    ['read-only', auditEntry('cloudbilling', 'GetResourceBillingInfo', P)],
    ['data-event', topicCall('Publish', { audit: 'data_access' })],
    ['routine', auditEntry('cloudsql', 'cloudsql.instances.connect', 'instances/main')],
    ['routine', auditEntry('k8s.io', 'io.k8s.core.v1.pods.patch', 'core/v1/namespaces/a/pods/b')],
    ['no-rule', { logName: `${P}/logs/stdout`, textPayload: 'ready' }],
  ])('is ignored as %s', (reason, entry) => {
    expect(read(entry)).toMatchObject({ type: 'ignored', reason });
  });

  it('is a change if it ends an operation that failed, or has a status with no code', () => {
    expect(read(topicCall('UpdateTopic', { ...failed, operation: { last: true } })).type).toBe('change');
    expect(read(topicCall('UpdateTopic', { payload: { status: { message: 'Done' } } })).type).toBe('change');
  });

  it('has an id that its project, time and insertId all go into', () => {
    const others = [{}, { log: ELSEWHERE }, { timestamp: '2026-03-02T09:00:00Z' }, { insertId: 'z' }];
    expect(new Set(others.map((more) => read(topicCall('UpdateTopic', more)).id)).size).toBe(4);
  });

  it("is left out by `accounts`, which goes by the project's id", () => {
    const readIn = (project) => createEventReader(configFrom({ accounts: [project] }).config);
    const entry = auditEntry('pubsub', 'UpdateTopic', `${BY_NUMBER}/topics/jobs`);
    expect(readIn(PROJECT)(entry)).toMatchObject({ type: 'change', account: PROJECT, feed: `${PROJECT}/google` });
    expect(readIn(PROJECT_NUMBER)(entry)).toMatchObject({ type: 'excluded', reason: 'other-account' });
  });

  it('keeps nothing but identifiers when it is reduced', () => {
    const secret = 'hunter2';
    const payload = {
      status: { message: secret },
      request: { password: secret, name: { secret }, body: { secret }, change: { additions: [{ rrdata: [secret] }] } },
      response: { privateKey: secret },
      metadata: { secret },
    };
    const entry = auditEntry('cloudsql', 'UpdatePassword', 'instances/main', {
      payload,
      labels: { secret },
      textPayload: secret,
    });
    expect(JSON.stringify(reduceEntry(entry))).toContain('instances/main');
    expect(JSON.stringify(reduceEntry(entry))).not.toContain(secret);
  });

  it('is read whatever its fields hold', () => {
    const odd = [null, 7, '', '%', '/', 'projects/', [], [[]], {}, 'x/'.repeat(20_000)];
    for (const [, entry] of CASES.filter(([, { protoPayload }]) => JSON.stringify(protoPayload).length < 1000))
      for (const field of ['resourceName', 'methodName', 'request', 'serviceData', 'status'])
        for (const value of odd) {
          const { keys = [] } = read({ ...entry, protoPayload: { ...entry.protoPayload, [field]: value } });
          expect(keys.filter(({ key }) => Buffer.byteLength(key) > LIMITS.keyBytes)).toEqual([]);
        }
  });
});

describe('the caller', () => {
  const callerOf = (callerSuppliedUserAgent, authenticationInfo = { principalEmail: 'kim@example.com' }) =>
    read(topicCall('UpdateTopic', { payload: { requestMetadata: { callerSuppliedUserAgent }, authenticationInfo } }));

  it.each([
    ['console', 'Mozilla/5.0 (X11; Linux x86_64),gzip(gfe)'],
    ['cli', 'google-cloud-sdk gcloud/530.0.0 command/gcloud.pubsub.topics.update'],
    ['terraform', 'google-api-go-client/0.5 Terraform/1.11.0 terraform-provider-google/7.1.0'],
    ['sdk', 'gl-python/3.12.1 grpc-python/1.70.0'],
    [undefined, '(gzip),gzip(gfe)'],
  ])('came via %s', (via, userAgent) => {
    expect(callerOf(userAgent).via).toBe(via);
  });

  it("is a service if it is one of Google's agents", () => {
    const principalEmail = `service-${PROJECT_NUMBER}@container-engine-robot.iam.gserviceaccount.com`;
    expect(callerOf('google-api-go-client/0.5', { principalEmail }).via).toBe('service');
  });

  it('includes the person who impersonated a service account', () => {
    const serviceAccountDelegationInfo = [{ firstPartyPrincipal: { principalEmail: 'kim@example.com' } }];
    expect(callerOf('', { principalEmail: ROBOT, serviceAccountDelegationInfo })).toMatchObject({
      principal: ROBOT,
      sourceIdentity: 'kim@example.com',
    });
  });

  it('can be configured as a policy spells it', () => {
    expect(samePrincipal(`serviceAccount:${ROBOT}`, ROBOT)).toBe(true);
    expect(samePrincipal(`serviceAccount:${ROBOT}`, OTHER_ROBOT)).toBe(false);
  });
});

describe("an object's project", () => {
  const accountOf = (object, roleAccount) => identify(object, { roleAccount }).keys[0].account;

  it("is its own, or else its ProviderConfig's", () => {
    expect(accountOf(gcp('Metric.logging', 'errors', { project: PROJECT }), 'acme-test')).toBe(PROJECT);
    expect(accountOf(gcp('Metric.logging', 'errors'), 'acme-test')).toBe('acme-test');
  });

  it('is never an AWS account that the same key of providerConfigs gives', () => {
    const identifyWith = createIdentifier(configFrom({ providerConfigs: { default: '111122223333' } }).config);
    expect(identifyWith(gcp('Metric.logging', 'errors')).keys[0]).toEqual({ key: 'google:logging:metrics/errors' });
  });

  it.each([
    [`bq-${PROJECT_NUMBER}@bigquery-encryption`, []],
    [`project-${PROJECT_NUMBER}@storage-transfer-service`, []],
    [`service-project-${PROJECT_NUMBER}@security-center-api`, []],
    [`project-${PROJECT_NUMBER}@acme-test`, ['acme-test']],
    ['service-2@acme-test', ['acme-test']],
  ])("is joined by that of its member %s only if that is a customer's", (name, others) => {
    const { keys } = identify(projectGrant('roles/viewer', `serviceAccount:${name}.iam.gserviceaccount.com`));
    expect([...new Set(keys.map(({ account }) => account))]).toEqual([PROJECT, ...others]);
  });

  it('is the id in its spec where its status has the number, and a known gap without one', () => {
    const numbered = gcp('Bucket.storage', 'logs', { project: PROJECT_NUMBER });
    const withId = { ...numbered, spec: { forProvider: { project: PROJECT } } };
    expect(ownCoverOf(withId, identify(withId))).toBe('covered');
    expect(knownGapOf(numbered)?.reason).toContain('only the number of its project');
  });

  it('is not guessed where it has a number, or refers to a bucket', () => {
    expect(accountOf(topic('jobs', BY_NUMBER), 'acme-test')).toBeUndefined();
    expect(
      accountOf(grant('BucketIAMMember.storage', 'b/logs', 'roles/viewer', 'allUsers'), 'acme-test'),
    ).toBeUndefined();
  });
});

describe('a name that someone types', () => {
  it.each([
    [`${P}/topics/jobs`, topic('jobs')],
    [`//pubsub.googleapis.com/${P}/topics/jobs`, topic('jobs')],
    ['google:pubsub:topics/jobs', topic('jobs')],
    [`${COMPUTE}/${P}/zones/us-east1-b/instances/gate`, vm('us-east1-b')],
    [`${P}/zones/us-east1-b/instances/gate`, vm('us-east1-b')],
    [`https://sqladmin.googleapis.com/sql/v1beta4/${P}/instances/main`, gcp('DatabaseInstance.sql', 'main')],
    ['gs://logs', gcp('Bucket.storage', 'logs')],
    ['//storage.googleapis.com/logs', gcp('Bucket.storage', 'logs')],
    [ROBOT, gcp('ServiceAccount.cloudplatform', `${P}/serviceAccounts/${ROBOT}`)],
    [P, gcp('Project.cloudplatform', P)],
  ])('leads from %s to its object', (text, object) => {
    expect(keysForName(text).filter((key) => sameResource(key, identify(object).keys[0]))).toHaveLength(1);
  });

  it.each(['jobs', 'https://example.com/projects/acme-live/topics/jobs', 'projects/', 'apps/storefront'])(
    'gives no key for %s',
    (text) => {
      expect(keysForName(text)).toEqual([]);
    },
  );
});

it("a service has a budget apart from its namesake's in AWS, under each of its spellings", () => {
  const service = serviceOf(identify(gcp('DatabaseInstance.sql', 'main')).keys[0].key);
  expect(service).toBe(serviceOfGroup('sql.gcp.m.upbound.io'));
  for (const typed of ['google-cloudsql', 'google-sql', 'sqladmin.googleapis.com'])
    expect(isServiceCalled(typed, service)).toBe(true);
  expect(isServiceCalled('iam', 'google-iam')).toBe(false);
});
