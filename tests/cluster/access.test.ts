import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { accessManifests, serviceAccount, serviceAccountManifest, tokenSecret } from '../../infra/cluster/access.ts';
import { EKS_GROUP } from '../../infra/cluster/subject.ts';
import { accountsOf } from '../../shared/clouds/provider-configs.ts';
import { configFrom } from '../../shared/config/load.ts';
import { isProviderSetup, readProviders } from '../../shared/discovery/providers.ts';
import { connectCluster } from '../../shared/kubernetes/client.ts';
import { objectPath } from '../../shared/kubernetes/paths.ts';
import { groupOf } from '../../shared/model/target.ts';
import { providerConfig } from '../fixtures/matching/objects.ts';
import { kindOf, provider, runtimeConfig } from '../fixtures/providers.ts';
import { startApiServer } from '../support/api-server.ts';
import { KINDS, objectOfKind, PROVIDER_CONFIGS, targetOfKind } from '../support/kinds.ts';

const { queue, ackQueue, bucket } = KINDS;
const [configKind] = PROVIDER_CONFIGS;
const annotations = ['crossplane.io/reconcile-requested-at', 'kubenudge.io/reconcile-requested-at'];
const [annotation] = annotations;
const account = serviceAccount('platform');
const orders = targetOfKind(queue, 'orders');

let server;

beforeAll(async () => {
  server = await startApiServer({ users: { lambda: [EKS_GROUP.name] } });
  const options = { statusSubresource: true, declares: ['status.lastHandledReconcileAt'] };
  await Promise.all([queue, ackQueue, bucket, configKind].map((kind) => server.install(kind, options)));
  await server.apply(objectOfKind(ackQueue, 'bare'));
  await server.apply(providerConfig('default', '111122223333', configKind));
  for (const object of [provider('provider-aws-sqs'), runtimeConfig({ args: ['--poll=1h'] })]) {
    await server.install(kindOf(object));
    await server.apply(object);
  }
  await server.apply(serviceAccountManifest(account));
  await server.apply(tokenSecret(account));
});

afterAll(() => server?.close());

async function accountToken() {
  const path = `/api/v1/namespaces/${account.namespace}/serviceaccounts/${account.name}/token`;
  return (await server.call('POST', path, { spec: {} })).body.status.token;
}

describe.each([
  ['the group of an EKS access entry', EKS_GROUP, async () => server.credentialsOf('lambda').token],
  ['a service account', account, accountToken],
])('under the manifests for %s', (_, subject, tokenOf) => {
  let token;
  let client;
  let api;

  const patch = (body, suffix = '') => server.call('PATCH', objectPath(orders) + suffix, body, { token });

  beforeAll(async () => {
    token = await tokenOf();
    client = connectCluster({ credentials: async () => ({ ...server.credentials, token }) });
    api = client.api();
    await server.apply(
      objectOfKind(queue, 'orders', {
        metadata: {
          annotations: { 'crossplane.io/external-name': 'orders' },
          labels: { team: 'shop' },
          finalizers: ['finalizer.managedresource.crossplane.io'],
          ownerReferences: [{ apiVersion: 'example.org/v1', kind: 'Shop', name: 'shop', uid: 'shop' }],
        },
        spec: { forProvider: { region: 'eu-west-1' } },
        status: { atProvider: { id: 'orders' } },
      }),
    );
    for (const manifest of accessManifests({ subject, groups: [queue, ackQueue].map(groupOf), annotations })) {
      await server.apply(manifest);
    }
    await server.until('the policy to take effect', async () => {
      const { body } = await patch({ spec: { probe: true } }, '?dryRun=All');
      return body.message?.includes('ValidatingAdmissionPolicy');
    });
  });

  afterAll(() => client?.close());

  it('discovery, listing, watching and nudging all work', async () => {
    expect(await api.kinds(({ kind }) => kind === 'Queue')).toHaveLength(2);
    expect(await api.declares(queue, 'status.lastHandledReconcileAt')).toBe(true);
    const { objects, resourceVersion } = await api.list(queue);
    await api.annotate(orders, { object: objects[0], annotation, value: 'first' });
    await api.annotate(orders, { object: await api.get(orders), annotation, value: 'second' });
    const tokens = async () =>
      (await api.watch(queue, resourceVersion)).events.map(({ object }) => object.metadata.annotations[annotation]);
    await expect.poll(tokens, { timeout: 30_000 }).toEqual(['first', 'second']);
  });

  it('ProviderConfigs show their accounts, and cannot be written', async () => {
    const { objects } = await api.list(configKind);
    expect(accountsOf(objects)).toEqual({ 'ProviderConfig.aws.upbound.io': { default: '111122223333' } });
    const nudge = api.annotate(targetOfKind(configKind, 'default'), { object: objects[0], annotation, value: 'one' });
    await expect(nudge).rejects.toMatchObject({ fault: 'forbidden' });
  });

  it('providers show their intervals, and cannot be written', async () => {
    const kinds = await api.kinds(isProviderSetup);
    const facts = await readProviders({ cluster: 'prod', config: configFrom({}).config, api }, kinds);
    expect(facts).toMatchObject({ providers: [{ poll: 3_600_000, doubt: undefined }], providersUnread: undefined });
    const object = runtimeConfig({});
    const write = api.annotate(targetOfKind(kindOf(object), 'default'), { object, annotation, value: 'one' });
    await expect(write).rejects.toMatchObject({ fault: 'forbidden' });
  });

  it('an object with no annotations can be given a nudge annotation and rid of it', async () => {
    const bare = targetOfKind(ackQueue, 'bare');
    await api.annotate(bare, { object: await api.get(bare), annotation: annotations[1], value: 'one' });
    const removal = { metadata: { annotations: { [annotations[1]]: null } } };
    expect(await server.call('PATCH', objectPath(bare), removal, { token })).toMatchObject({ code: 200 });
    expect((await api.get(bare)).metadata.annotations).toBeUndefined();
  });

  it('the policy admits a nudge that is a JSON Patch, and no other annotation by that way', async () => {
    const patch = { object: await api.get(orders), annotation, value: 'third', unchanged: [annotation] };
    await expect(api.annotate(orders, { ...patch, annotation: 'crossplane.io/paused' })).rejects.toMatchObject({
      fault: 'denied',
    });
    await api.annotate(orders, patch);
    expect((await api.get(orders)).metadata.annotations[annotation]).toBe('third');
  });

  const externalName = 'the annotation crossplane.io/external-name';
  it.each([
    ['spec', { spec: { forProvider: { region: 'us-east-1' } } }],
    ['spec', { spec: null }],
    ['spec', { spec: { deletionPolicy: 'Delete' }, metadata: { annotations: { [annotation]: 'as cover' } } }],
    ['data', { data: { added: true } }],
    ['status', { status: { atProvider: { id: 'other' } } }, '/status'],
    ['metadata.labels', { metadata: { labels: { team: 'other' } } }],
    ['metadata.labels', { metadata: { labels: null } }],
    ['metadata.finalizers', { metadata: { finalizers: [] } }],
    ['metadata.ownerReferences', { metadata: { ownerReferences: [] } }],
    ['the annotation crossplane.io/paused', { metadata: { annotations: { 'crossplane.io/paused': 'true' } } }],
    [externalName, { metadata: { annotations: { 'crossplane.io/external-name': 'other' } } }],
    [externalName, { metadata: { annotations: null } }],
  ])('a change of %s is refused: %j', async (what, change, subresource = '') => {
    const before = await server.find(orders);
    const { code, body } = await patch(change, subresource);
    expect([code, body.message]).toEqual([403, expect.stringContaining(`kubenudge may not change ${what}`)]);
    expect(await server.find(orders)).toEqual(before);
  });

  it('a refusal by the policy is told from one by RBAC', async () => {
    const pause = { object: await api.get(orders), annotation: 'crossplane.io/paused', value: 'true', dryRun: true };
    await expect(api.annotate(orders, pause)).rejects.toMatchObject({
      fault: 'denied',
      message: expect.stringContaining("ValidatingAdmissionPolicy 'kubenudge'"),
    });
    await expect(api.list(bucket)).rejects.toMatchObject({
      fault: 'forbidden',
      message: expect.stringContaining('cannot list resource "buckets" in API group "s3.aws.upbound.io"'),
    });
  });

  it('Secrets, creating and deleting are out of reach', async () => {
    const allowed = async (resourceAttributes) => {
      const path = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
      return (await client.request({ method: 'POST', path, body: { spec: { resourceAttributes } } })).status.allowed;
    };
    const queues = { group: groupOf(queue), resource: queue.plural };
    expect(await allowed({ ...queues, verb: 'patch' })).toBe(true);
    for (const verb of ['create', 'update', 'delete']) expect(await allowed({ ...queues, verb })).toBe(false);
    for (const verb of ['get', 'list', 'watch']) expect(await allowed({ resource: 'secrets', verb })).toBe(false);
  });

  it('other users are not held back', async () => {
    const change = { spec: { forProvider: { delaySeconds: 5 } } };
    expect(await server.call('PATCH', `${objectPath(orders)}?dryRun=All`, change)).toMatchObject({ code: 200 });
  });
});

it('the items of a built-in kind, whose list leaves out their type, are whole objects', async () => {
  const client = connectCluster(server.access);
  const [kind] = await client.api().kinds(({ kind }) => kind === 'ServiceAccount');
  expect((await client.api().list(kind)).objects).toMatchObject([{ apiVersion: 'v1', kind: 'ServiceAccount' }]);
  expect(await client.api().declares(kind, 'metadata.annotations')).toBe(true);
  client.close();
});
