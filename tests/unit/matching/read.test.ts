import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { EVENT_RULES } from '../../../shared/clouds/aws/rules.ts';
import { eventSources } from '../../../shared/clouds/aws/sources.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { createEventReader } from '../../../shared/matching/read.ts';
import {
  ACCOUNT,
  AZURE_EVENTS,
  arn,
  CALLER,
  callEvent,
  cloudTrailRecord,
  EVENTS,
  nativeEvent,
  REGION,
  SUBSCRIPTION,
} from '../../fixtures/events/index.ts';
import { MATCHES } from '../../fixtures/matching/index.ts';

const readerWith = (settings) => createEventReader(configFrom(settings).config);
const read = readerWith({});
const keysOf = (reading) => reading.keys?.map(({ key }) => key);
const stop = (more = {}) => callEvent('ec2:StopInstances', { instanceId: 'i-0aa11bb2' }, null, more);
const SEEDED = { seed: 3, numRuns: 1000 };

const recordChange = (hostedZoneId, ...records) =>
  callEvent('route53:ChangeResourceRecordSets', {
    hostedZoneId,
    changeBatch: { changes: records.map((resourceRecordSet) => ({ action: 'UPSERT', resourceRecordSet })) },
  });

describe('an event', () => {
  it.each(EVENTS)('$name is read as $type', ({ event, type, keys, urgent = false, reason }) => {
    const reading = read(event);
    expect(reading).toMatchObject({ type, ...(reason && { reason }), ...(keys && { urgent }) });
    expect(keysOf(reading)).toEqual(keys);
    expect(reading.ruleFailed).toBeUndefined();
  });

  it('has a fixture for every native event that is subscribed to', () => {
    const covered = EVENTS.map(({ event }) => `${event.source} ${event['detail-type']}`);
    const { native } = eventSources(configFrom({}).config);
    const subscribed = native.flatMap(({ source, detailTypes }) => detailTypes.map((type) => `${source} ${type}`));
    expect(subscribed.filter((one) => !covered.includes(one))).toEqual([]);
  });

  it('keeps identifiers only, and gives an assumed role as the role', () => {
    const event = callEvent('ssm:PutParameter', { name: '/shop/url', value: 'hunter2', description: 'private' });
    expect(read(event)).toEqual({
      type: 'change',
      inHistory: true,
      feed: '111122223333/eu-west-1',
      session: 'session',
      via: 'cli',
      id: event.detail.eventID,
      action: 'ssm:PutParameter',
      time: Date.parse(event.time),
      account: ACCOUNT,
      principal: CALLER,
      keys: [{ key: 'aws:ssm:parameter/shop/url', account: ACCOUNT, region: REGION }],
      urgent: false,
    });
  });

  it('takes no secret for a name, even where the call is named after it', () => {
    const reading = read(
      callEvent('unknown:UpdatePassword', { password: 'hunter2', userName: 'HIDDEN_DUE_TO_SECURITY_REASONS' }),
    );
    expect(reading).toMatchObject({ type: 'unnamed', reason: 'no-identifier' });
  });

  it.each([
    ['failed', 's3:PutBucketWebsite', { bucketName: 'assets' }, { errorMessage: 'Access Denied' }],
    ['read-only', 'kms:GenerateMac', { keyId: 'alias/sign' }, { readOnly: undefined }],
    ['data-event', 's3:PutObjectAcl', { bucketName: 'assets', key: 'logo.png' }, { eventCategory: undefined }],
  ])('is %s even if the record lacks the usual field', (reason, call, request, more) => {
    expect(read(callEvent(call, request, null, more))).toMatchObject({ type: 'ignored', reason });
  });

  it("of another cloud is not taken for Azure's", () => {
    const event = {
      specversion: '1.0',
      id: '1',
      type: 'google.cloud.audit.log.v1.written',
      source: '//cloudaudit.googleapis.com/projects/shop',
    };
    expect(read(event)).toEqual({ type: 'invalid', reason: 'unknown-format', id: '1' });
  });

  it("does not take a notification of S3 for a call, although it has CloudTrail's fields", () => {
    const notification = { eventSource: 'aws:s3', eventName: 'ObjectCreated:Put' };
    expect(read(notification)).toMatchObject({ type: 'invalid', reason: 'not-a-cloudtrail-record' });
  });

  it('reads the same from a log as from the bus', () => {
    const event = stop();
    expect(read(event.detail)).toEqual(read(event));
  });

  it('of a global service matches any region', () => {
    expect(read(callEvent('iam:UpdateRole', { roleName: 'ci' })).keys).toEqual([
      { key: 'aws:iam:role/ci', account: ACCOUNT },
    ]);
  });

  it('with no account matches any, and passes the account filter', () => {
    const event = {
      ...nativeEvent('aws.ec2', 'EC2 Instance State-change Notification', { 'instance-id': 'i-1' }),
      account: undefined,
    };
    expect(readerWith({ accounts: ['444455556666'] })(event).keys).toEqual([{ key: 'aws:ec2:i-1', region: REGION }]);
  });

  it.each([null, 'text', [], {}, { 'detail-type': 'AWS API Call via CloudTrail', detail: null }])(
    '%j is invalid',
    (event) => {
      expect(read(event).type).toBe('invalid');
    },
  );
});

describe("an event's id", () => {
  it('is the same for each delivery', () => {
    const event = stop();
    expect(read({ ...event, id: 'another-envelope' }).id).toBe(read(event).id);
  });

  it.each([
    ['missing', () => undefined],
    ['too long', (last) => `${'x'.repeat(LIMITS.identifierLength)}${last}`],
  ])('tells events apart when it is %s', (_, idFor) => {
    const [one, other] = ['1', '2'].map((last) =>
      cloudTrailRecord('sqs:CreateQueue', { queueName: last }, null, { eventID: idFor(last) }),
    );
    expect(read(one).id).toBe(read(structuredClone(one)).id);
    expect(read(one).id).not.toBe(read(other).id);
    expect(read(one).id.length).toBeLessThanOrEqual(LIMITS.identifierLength);
  });
});

describe('exclusions', () => {
  it.each([
    [{ accounts: ['444455556666'] }, stop(), 'other-account'],
    [{ exclude: { accounts: [ACCOUNT] } }, stop(), 'excluded-account'],
    [{ exclude: { accounts: [SUBSCRIPTION.toUpperCase()] } }, AZURE_EVENTS[0].event, 'excluded-account'],
    [{ exclude: { principals: [`arn:aws:iam::${ACCOUNT}:role/operator`] } }, stop(), 'excluded-principal'],
    [{ exclude: { principals: ['0B8E5C1A-*'] } }, AZURE_EVENTS[0].event, 'excluded-principal'],
  ])('%j excludes an event', (settings, event, reason) => {
    expect(read(event).type).toBe('change');
    expect(readerWith(settings)(event)).toMatchObject({ type: 'excluded', reason });
  });
});

describe("users' event rules", () => {
  const settings = {
    events: [
      { source: 'com.example.deploys', name: 'Rolled back', ids: 'detail.changed[].arn', urgent: true },
      { source: ' AWS.ECR', name: 'PutImage', ids: 'detail.requestParameters.repositoryName' },
      { source: 'aws.ec2', name: 'Stop*', ids: "'orders'", service: 'sqs', only: true },
    ],
  };
  const readByRules = readerWith(settings);

  it('name the resources of an event of their own', () => {
    const event = nativeEvent('com.example.deploys', 'Rolled back', { changed: [{ arn: arn('sqs', 'orders') }] });
    expect(readByRules(event)).toMatchObject({ urgent: true, keys: [{ key: 'aws:sqs:orders' }] });
    expect(readByRules({ ...event, detail: null })).toMatchObject({ type: 'unnamed' });
  });

  it('say so when their expression fails', () => {
    const ids = "join('/', ['role', detail.role])";
    const rules = [
      { source: 'com.example.roles', name: 'Changed', ids },
      { source: 'aws.ec2', name: 'Stop*', ids },
    ];
    const readWith = readerWith({ events: rules });
    expect(readWith(nativeEvent('com.example.roles', 'Changed', {}))).toMatchObject({
      type: 'unnamed',
      reason: 'rule-failed',
    });
    expect(readWith(stop())).toMatchObject({ keys: [{ key: 'aws:ec2:i-0aa11bb2' }], ruleFailed: true });
  });

  it('may replace what a call names', () => {
    expect(keysOf(readByRules(stop()))).toEqual(['aws:sqs:orders']);
  });

  it('have the form of the built-in ones', () => {
    expect(configFrom({ events: EVENT_RULES }).config.events).toEqual(EVENT_RULES);
  });

  it('take a call off the routine list, for the reader and for the bus', () => {
    const event = callEvent('ecr:PutImage', { repositoryName: 'app' });
    expect(read(event)).toMatchObject({ type: 'ignored', reason: 'routine' });
    expect(keysOf(readByRules(event))).toEqual(['aws:ecr:app']);
    const { cloudTrail, native } = eventSources(configFrom(settings).config);
    expect(cloudTrail.routine.flatMap(({ eventNames }) => eventNames)).not.toContain('PutImage');
    expect(native).toContainEqual({ source: 'com.example.deploys', detailTypes: ['Rolled back'] });
  });

  it.each([
    [{ source: 'aws.ec2', name: 'RunInstances', ids: 'detail.[' }, /events\[0\]\.ids: expected a JMESPath/],
    [{ source: 'aws.ec2', name: 'RunInstances', ids: '[detail.instance-id]' }, /quote a name that has a hyphen/],
    [{ source: 'aws.ec2', name: 'RunInstances', ids: 'concat(resources)' }, /no function concat/],
    [{ source: 'aws.ec2', name: 'EC2 Instance *', ids: 'resources' }, /only the name of a CloudTrail call/],
  ])('are refused when wrong: %j', (rule, message) => {
    expect(() => configFrom({ events: [rule] })).toThrow(message);
  });
});

describe('a DNS change', () => {
  const absoluteKeys = (event) => keysOf(read(event)).filter((key) => !key.includes('@'));

  it('gives one key however the name and zone are spelled', () => {
    const spellings = [
      ['Z1', '*.example.com'],
      ['/hostedzone/Z1', '\\052.example.com.'],
      ['Z1', '*.Example.COM.'],
    ];
    for (const [zone, name] of spellings) {
      expect(absoluteKeys(recordChange(zone, { name, type: 'A' }))).toEqual(['aws:route53:Z1/*.example.com/A']);
    }
  });

  it('gives another key for another zone, type or set id', () => {
    const record = { name: 'www.example.com', type: 'A' };
    const events = [
      recordChange(
        'Z1',
        record,
        { ...record, type: 'AAAA' },
        { ...record, setIdentifier: 'blue' },
        { ...record, setIdentifier: 'Blue' },
      ),
      recordChange('Z2', record),
    ];
    expect(new Set(events.flatMap(absoluteKeys)).size).toBe(5);
  });

  it('of 1,000 records names each, however long their names', () => {
    const records = Array.from({ length: 1000 }, (_, n) => ({
      name: `host${n}.a.b.c.d.example.com.`,
      type: 'A',
      setIdentifier: `${n}`,
    }));
    expect(absoluteKeys(recordChange('Z1', ...records))).toHaveLength(1000);
  });
});

describe('hostile input', () => {
  const expectSound = (reading) => {
    expect(reading.type).toMatch(/^(change|heartbeat|ignored|excluded|unnamed|invalid)$/);
    for (const text of [reading.id, reading.action, reading.principal])
      expect(text?.length ?? 0).toBeLessThanOrEqual(LIMITS.identifierLength);
    for (const { key } of reading.keys ?? []) expect(Buffer.byteLength(key)).toBeLessThanOrEqual(LIMITS.keyBytes);
    if (reading.type === 'change') expect(reading.keys).not.toEqual([]);
  };

  it('never makes the reader throw', () => {
    fc.assert(
      fc.property(fc.jsonValue(), (value) => expectSound(read(value))),
      SEEDED,
    );
  });

  it('never makes it throw from within a sound event', () => {
    const pathsIn = (value, path = []) =>
      typeof value === 'object' && value !== null
        ? Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])])
        : [];
    const places = [...EVENTS, ...MATCHES].flatMap(({ event }) => pathsIn(event).map((path) => ({ event, path })));
    const awkward = fc.constantFrom(
      'constructor',
      '__proto__',
      'arn:aws:constructor:::x',
      'arn%3A%E0%',
      '/subscriptions/',
      'é'.repeat(900),
    );
    const property = fc.property(
      fc.constantFrom(...places),
      fc.oneof(fc.jsonValue(), awkward),
      ({ event, path }, value) => {
        const broken = structuredClone(event);
        path.slice(0, -1).reduce((at, step) => at[step], broken)[path.at(-1)] = value;
        expectSound(read(broken));
      },
    );
    fc.assert(property, { ...SEEDED, numRuns: 5000 });
  });

  it.each(
    [
      ['too-deep', JSON.parse(`${'{"a":'.repeat(100_000)}1${'}'.repeat(100_000)}`)],
      ['too-large', 'x'.repeat(LIMITS.eventBytes)],
      ['too-large', Array(LIMITS.eventBytes).fill(0)],
      ['too-many-keys', { alarmNames: Array.from({ length: LIMITS.keysPerEvent + 1 }, (_, n) => `alarm-${n}`) }],
    ].map(([reason, request]) => ({ reason, request: () => request })),
  )('is refused as $reason', ({ reason, request }) => {
    expect(read(callEvent('monitoring:DeleteAlarms', request()))).toMatchObject({ type: 'invalid', reason });
  });
});
