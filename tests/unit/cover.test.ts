import { describe, expect, it } from 'vitest';
import { configFrom } from '../../shared/config/load.ts';
import { coverOf } from '../../shared/coverage/cover.ts';
import { ownCoverOf } from '../../shared/coverage/object.ts';
import { meaningOf } from '../../shared/coverage/reasons.ts';
import { createIdentifier } from '../../shared/matching/identify.ts';
import { ACCOUNT, arn, REGION, RESOURCE_GROUP } from '../fixtures/events/builders.ts';
import { ack, azure, upjet } from '../fixtures/matching/objects.ts';
import { annotated } from '../support/objects.ts';

const { config } = configFrom({
  kinds: [
    { kind: 'Bucket.storage.example.upbound.io', service: 'storage', ids: '{metadata.name}', reviewed: true },
    { kind: ['Vouched.sqs.aws.*', 'NetworkACL.*'], reviewed: true },
    { kind: 'Listed.sqs.aws.*' },
  ],
  providerConfigs: { foreign: ACCOUNT },
});
const identify = createIdentifier(config);

const queue = upjet('Queue.sqs', 'orders', { arn: arn('sqs', 'orders') });
const withSpec = (spec) => ({ ...queue, spec: { ...queue.spec, ...spec } });
const database = (spec) => ack('DBInstance.rds', spec, { arn: arn('rds', 'db:a') });
const unheardOf = (kind) => upjet(kind, 'a', { arn: arn('sqs', 'a') });
const from = { from: { name: 'other' } };
const identity = azure(
  'UserAssignedIdentity.managedidentity',
  `${RESOURCE_GROUP}/providers/Microsoft.ManagedIdentity/ids/a`,
);
const accelerator = upjet('Accelerator.globalaccelerator', arn('globalaccelerator', 'accelerator/a1', ''));
const googleBucket = {
  apiVersion: 'storage.example.upbound.io/v1beta1',
  kind: 'Bucket',
  metadata: { name: 'assets' },
  spec: { forProvider: { region: REGION }, providerConfigRef: { name: 'foreign' } },
};
const secret = { name: 'db', key: 'password' };

describe("an object's own cover", () => {
  it.each([
    ['covered', 'a queue', queue],
    ['covered', 'an Azure resource', identity],
    ['covered', 'a global service', accelerator],
    ['covered', 'a Secret that is only written', withSpec({ writeConnectionSecretToRef: { name: 'out' } })],
    ['covered', 'a tag that is named like a reference', withSpec({ forProvider: { tags: { dbSecretRef: 'a' } } })],
    ['covered', "ACK's tags", database({ tags: [{ key: 'name', value: 'a' }] })],
    ['secret-reference', 'a password', withSpec({ forProvider: { passwordSecretRef: secret } })],
    ['secret-reference', 'one in a list', withSpec({ forProvider: { user: [{ passwordsSecretRef: [secret] }] } })],
    ['secret-reference', 'a whole Secret', withSpec({ initProvider: { valuesSecretRef: { name: 'db' } } })],
    ['secret-reference', "ACK's reference", database({ masterUserPassword: secret })],
    ['resolves-always', 'a selector', withSpec({ forProvider: { keySelector: { policy: { resolve: 'Always' } } } })],
    ['resolves-always', "ACK's reference to another object", database({ kmsKeyRef: from })],
    ['resolves-always', "one of ACK's references in a list", database({ rules: [{ groupRefs: [from] }] })],
    ['covered', "an empty list of ACK's references", database({ vpcSecurityGroupRefs: [] })],
    ['covered', 'a reference that Crossplane resolves once', withSpec({ forProvider: { keyRef: { name: 'key' } } })],
    ['not-reviewed', 'a new kind of a known service', unheardOf('Pipe.sqs')],
    ['not-reviewed', 'a new service', unheardOf('Queue.teleport')],
    ['not-reviewed', "another controller's Azure resource", { ...identity, apiVersion: 'identity.example.com/v1' }],
    ['not-reviewed', 'a kind that a rule only lists', unheardOf('Listed.sqs')],
    ['covered', 'a kind that a rule vouches for', unheardOf('Vouched.sqs')],
    ['unknown-cloud', 'a Google Cloud kind with a rule', googleBucket],
    [
      'known-gap',
      'a kind that misses some calls, whoever vouches',
      upjet('NetworkACL.ec2', 'acl-0aa11bb2', { ownerId: ACCOUNT }),
    ],
    ['unknown-account', 'a bucket', upjet('Bucket.s3', 'assets')],
    ['unknown-account', 'a watched bucket', annotated(queue, { 'kubenudge.io/watch': 'arn:aws:s3:::assets' })],
    [
      'unknown-region',
      'a dashboard',
      upjet('Dashboard.cloudwatch', 'a', { arn: arn('cloudwatch', 'dashboard/a', '') }),
    ],
    ['ignored', 'an object with no keys', annotated(queue, { 'kubenudge.io/ignore': 'true' })],
  ])('is %s for %s', (expected, _, object) => {
    expect(ownCoverOf(object, identify(object), config.kinds)).toBe(expected);
    expect(meaningOf(expected) === undefined).toBe(expected === 'covered');
  });
});

describe('cover', () => {
  const FEED = `${ACCOUNT}/${REGION}`;
  const live = (liveSince) => ({ state: 'live', liveSince });

  function judged({ object = queue, feeds = { [FEED]: live(5) }, settings = {}, ...subject }) {
    const { keys } = identify(object);
    return coverOf(
      { keys, ownCover: 'covered', ...subject },
      { config: configFrom(settings).config, region: REGION, feeds: new Map(Object.entries(feeds)) },
    );
  }

  it('dates from the feed that has been live for the shortest time', () => {
    const object = annotated(queue, { 'kubenudge.io/watch': arn('iam', 'role/app', '') });
    const feeds = { [FEED]: live(5), [`${ACCOUNT}/us-east-1`]: live(9) };
    expect(judged({ object, feeds })).toEqual({ covered: true, liveSince: 9 });
  });

  it.each([
    ['not-assessed', undefined, { ownCover: undefined }],
    ['not-assessed', undefined, { keys: [] }],
    ['known-gap', undefined, { ownCover: 'known-gap' }],
    ['known-gap', 'it expires, and no event reports that', { ownCover: 'known-gap', gap: 'expires' }],
    ['not-created-yet', undefined, { ownCover: 'not-created-yet', gap: 'expires' }],
    ['not-subscribed', 'sqs', { settings: { subscriptions: { services: { exclude: ['sqs'] } } } }],
    ['no-azure-function', undefined, { object: identity }],
    ['feed-unheard', `${ACCOUNT}/us-west-2`, { object: accelerator }],
    ['feed-silent', FEED, { feeds: { [FEED]: { state: 'silent' } } }],
    ['feed-no-calls', FEED, { feeds: { [FEED]: { state: 'no-calls' } } }],
    ['hub-silent', undefined, { feeds: { [FEED]: live(undefined) } }],
    ['unannounced-correction', undefined, { finding: 'unannounced-correction' }],
    ['unannounced-change', undefined, { finding: 'unannounced-change' }],
    ['unannounced-in-kind', undefined, { finding: 'unannounced-in-kind' }],
    ['never-converges', undefined, { finding: 'never-converges' }],
  ])('fails as %s', (reason, about, facts) => {
    expect(judged(facts)).toEqual({ covered: false, reason, about });
    expect(meaningOf(reason)).toBeDefined();
  });

  it('fails for a reason that only a newer worker knows', () => {
    expect(judged({ ownCover: 'new-reason' })).toMatchObject({ covered: false, reason: 'new-reason' });
  });
});
