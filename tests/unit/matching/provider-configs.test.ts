import { expect, it } from 'vitest';
import { accountsOf, providerAccountOf } from '../../../shared/clouds/provider-configs.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { ownCoverOf } from '../../../shared/coverage/object.ts';
import { createIdentifier } from '../../../shared/matching/identify.ts';
import { community, providerConfig, upjet } from '../../fixtures/matching/objects.ts';

const [A, B, C, D] = ['1', '2', '3', '4'].map((digit) => digit.repeat(12));
const role = (account) => ({ roleARN: `arn:aws:iam::${account}:role/path/crossplane` });
const bucket = upjet('Bucket.s3', 'assets');

it.each([
  [B, { assumeRoleChain: [role(A), role(B)] }],
  [B, { credentials: { source: 'WebIdentity', webIdentity: role(A) }, assumeRoleChain: [role(B)] }],
  [A, { credentials: { source: 'WebIdentity', webIdentity: role(A) }, assumeRoleChain: [] }],
  [A, { credentials: { source: 'Upbound', upbound: { webIdentity: role(A) } } }],
  [A, { credentials: { source: 'InjectedIdentity' }, assumeRoleWithWebIdentity: role(A) }],
  [B, { credentials: { source: 'InjectedIdentity' }, assumeRoleWithWebIdentity: role(A), assumeRole: role(B) }],
  [A, { assumeRoleARN: role(A).roleARN }],
  [undefined, { credentials: { source: 'Secret', webIdentity: role(A) }, assumeRoleWithWebIdentity: role(A) }],
  [undefined, { assumeRoleChain: [role(A), { roleARN: 'crossplane' }] }],
  [undefined, undefined],
])('the account is that of the last role assumed: %s for %j', (account, spec) => {
  expect(providerAccountOf(accountsOf([{ ...providerConfig('default', D), spec }]), bucket)).toBe(account);
});

it('an object gets the account of the ProviderConfig that its provider would use, of all with that name', () => {
  const accounts = accountsOf([
    providerConfig('default', A),
    providerConfig('default', B, { kind: 'ProviderConfig', namespace: 'shop' }),
    providerConfig('default', C, { kind: 'ProviderConfig', apiVersion: 'aws.upbound.io/v1beta1' }),
    providerConfig('default', D, { kind: 'ProviderConfig', apiVersion: 'aws.crossplane.io/v1beta1' }),
  ]);
  const local = { ...bucket, spec: { providerConfigRef: { kind: 'ProviderConfig', name: 'default' } } };
  const objects = [
    bucket,
    local,
    { ...bucket, apiVersion: 's3.aws.upbound.io/v1beta1' },
    community('Bucket.s3', 'assets'),
    { ...local, metadata: { name: 'assets', namespace: 'blog' } },
    { ...bucket, spec: { providerConfigRef: { name: 'constructor' } } },
    { ...bucket, apiVersion: 'storage.example.upbound.io/v1beta1' },
  ];
  expect(objects.map((object) => providerAccountOf(accounts, object))).toEqual([A, B, C, D, ...Array(3)]);
});

const referring = (kind, object = bucket) => ({
  ...object,
  spec: { ...object.spec, providerConfigRef: { kind, name: 'default' } },
});
const [shared, local] = [referring('ClusterProviderConfig'), referring('ProviderConfig')];
const AZURE = '00000000-0000-4000-8000-000000000001';

function placed(object, providerConfigs, clues = {}) {
  const identity = createIdentifier(configFrom({ providerConfigs }).config)(object, clues);
  return [identity.keys[0].account, ownCoverOf(object, identity)];
}

it("a bare name is not that of a namespace's own ProviderConfig, whether or not that shows a role", () => {
  expect(placed(local, { default: A }, { roleAccount: B })).toEqual([B, 'covered']);
  expect(placed(local, { default: A })).toEqual([undefined, 'unknown-account']);
});

it("*/NAME is for those of the namespaces' ProviderConfigs that show no role", () => {
  expect(placed(local, { '*/default': A })).toEqual([A, 'covered']);
  expect(placed(local, { '*/default': A }, { roleAccount: B })).toEqual([B, 'covered']);
  expect(placed(shared, { '*/default': A })).toEqual([undefined, 'unknown-account']);
});

it.each([
  [A, shared, 'lab'],
  [A, shared, undefined],
  [B, shared, 'prod'],
  [C, local, 'lab'],
  [D, local, 'prod'],
])('the narrowest key gives the account: %s', (account, object, cluster) => {
  const keys = { default: A, ' Prod:Default': B, 'shop/default': C, 'prod:shop/default': D, 'lab:*/default': A };
  expect(placed(object, keys, { cluster })).toEqual([account, 'covered']);
});

it.each([
  [shared, { default: A }],
  [local, { 'shop/default': A }],
])('where setting and role disagree, events of both accounts wake the object and it is not covered', (object, keys) => {
  expect(placed(object, keys, { roleAccount: B })).toEqual([undefined, 'account-conflict']);
  expect(placed(object, keys, { roleAccount: A })).toEqual([A, 'covered']);
});

it("a disagreement leaves an object covered that shows its own account, and another cloud's setting is none", () => {
  const queue = upjet('Queue.sqs', 'jobs', { arn: `arn:aws:sqs:eu-west-1:${B}:jobs` });
  expect(placed(queue, { default: A }, { roleAccount: B })).toEqual([B, 'covered']);
  expect(placed(shared, { default: AZURE }, { roleAccount: B })).toEqual([B, 'covered']);
});

it.each(['prod/shop/default', 'shop/*', 'team-*/default', 'prod:', 'prod: default'])(
  'refuses the key %s, which could match nothing',
  (key) => {
    expect(() => configFrom({ providerConfigs: { [key]: A } })).toThrow('[CLUSTER:][NAMESPACE/]NAME');
  },
);
