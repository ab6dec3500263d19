import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { stringify } from 'yaml';
import { jsonDocuments } from '../../../cli/input/documents.ts';
import { unwrap } from '../../../cli/input/envelopes.ts';
import { readEvents } from '../../../cli/input/events.ts';
import { linesOf } from '../../../cli/input/lines.ts';
import { readObjects } from '../../../cli/input/objects.ts';
import { readChunks, readText } from '../../../cli/input/text.ts';
import { InputError } from '../../../shared/errors.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { scratchFolder } from '../../support/cli.ts';

const saved = (content) => join(scratchFolder({ file: content }), 'file');
const compact = (value) => JSON.stringify(value);
const pretty = (value) => JSON.stringify(value, undefined, 2);

async function all(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

const contents = (documents) => documents.map((document) => document.fault ?? document.value);
const eventsOf = async (content) => contents(await all(readEvents(saved(content))));
const split = async (lines) => contents(await all(jsonDocuments(linesOf([lines.join('\n')], 'it'))));

let warnings = '';
beforeEach(() => {
  warnings = '';
  const write = vi.spyOn(process.stderr, 'write').mockImplementation((text) => {
    warnings += text;
    return true;
  });
  return () => write.mockRestore();
});

const SAVINGS = {
  'as it is': (text) => text,
  'with CRLF and a byte order mark': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}\r\n`,
  'with blank lines': (text) => `\n${text.replaceAll('\n', '\n  \n')}\n\n`,
  gzipped: (text) => gzipSync(text),
  'gzipped twice': (text) => gzipSync(gzipSync(text)),
  'in gzip members': (text) => Buffer.concat([text.slice(0, 40), text.slice(40)].map((part) => gzipSync(part))),
};

describe('events', () => {
  const events = ['a', 'b {"[}{', 'ü\\'].map((id) => ({
    id,
    'detail-type': 'Change',
    resources: [{ arn: 'x' }, { arn: 'y' }],
    detail: {},
  }));
  const TIME = '2031-04-05T06:07:08.000Z';
  const texts = events.map(compact);
  const lines = (format) => texts.map(format).join('\n');
  const zipped = (value) => gzipSync(compact(value)).toString('base64');
  const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
  const logged = texts.map((message) => ({ id: '1', timestamp: 1, message }));
  const subscribed = (logEvents) => ({ messageType: 'DATA_MESSAGE', subscriptionFilters: [], logEvents });
  const control = { messageType: 'CONTROL_MESSAGE', logEvents: [{ message: 'Checking health of destination' }] };
  const notification = (Message) => ({ Type: 'Notification', TopicArn: 'arn', Message });
  const received = (bodies) => ({ Messages: bodies.map((Body) => ({ MessageId: 'm', ReceiptHandle: 'h', Body })) });
  const digest = { digestStartTime: TIME, logFiles: [{ s3Object: 'a.json.gz' }] };
  const FORMS = {
    'JSON Lines': events.map(compact).join('\n'),
    'indented JSON Lines': events.map((event) => `  ${compact(event)}`).join('\n'),
    'one after another': events.map(pretty).join('\n'),
    'joined files': `${compact(events[0])}\n\ufeff${pretty(events[1])}\n${pretty([events[2]])}`,
    'an array': compact(events),
    'a pretty array': pretty(events),
    'an array with an event a line': `[\n${events.map(compact).join(',\n')}\n]`,
    'a CloudTrail log': compact({ Records: events }),
    'a pretty CloudTrail log': pretty({ Records: events }),
    'lookup-events': pretty({ Events: events.map((event) => ({ CloudTrailEvent: compact(event) })), NextToken: 'n' }),
    'an unindented array': pretty(events).replace(/^ +/gm, ''),
    'an unindented event after another': events.map((event) => pretty(event).replace(/^ +/gm, '')).join('\n'),
    'events joined by Firehose': texts.join(''),
    'pretty events joined by cat': events.map(pretty).join(''),
    'logs and a digest joined by zcat': [digest, ...events.map((event) => ({ Records: [event] }))]
      .map(compact)
      .join(''),
    'logs slurped by jq': pretty(events.map((event) => ({ Records: [event] }))),
    'arrays slurped by jq': pretty([events.slice(0, 2), events.slice(2)]),
    'lookup-events with --query': pretty(texts),
    'lookup-events with a --query for rows': pretty(texts.map((text) => [TIME, 'CreateQueue', text, null])),
    'lookup-events with a --query for named columns': pretty(texts.map((record) => ({ at: TIME, record, used: [] }))),
    'lookup-events with --query and --output text': texts.join('\t'),
    'lookup-events with --output text': lines((text) => `EVENTS\tAKIA\t${text}\tid\tname\nRESOURCES\tq\tQueue`),
    'strings from jq': lines((text) => compact(text)),
    'receive-message, twice': [received(texts.slice(0, 1)), received(texts.slice(1))].map(pretty).join('\n'),
    'receive-message with --output text': lines((text) => `MESSAGES\t${text}\tmd5\tid\thandle`),
    'SNS messages in SQS': pretty(
      received([{ Type: 'SubscriptionConfirmation' }, ...texts.map(notification)].map(compact)),
    ),
    "Lambda's batch from SQS": pretty({ Records: texts.map((body) => ({ eventSource: 'aws:sqs', body })) }),
    "Lambda's batch from SNS": pretty({ Records: texts.map((text) => ({ Sns: notification(text) })) }),
    "Lambda's batch from Kinesis": pretty({
      Records: texts.map((text) => ({
        eventSource: 'aws:kinesis',
        eventName: 'aws:kinesis:record',
        kinesis: { data: Buffer.from(text).toString('base64') },
      })),
    }),
    "Lambda's batch from Firehose": pretty({
      records: [control, subscribed(logged)].map((of) => ({ data: zipped(of) })),
    }),
    "Lambda's failed invocations": events.map((requestPayload) => compact({ requestPayload })).join('\n'),
    "Lambda's event from CloudWatch Logs": pretty({ awslogs: { data: zipped(subscribed(logged)) } }),
    'a subscription through Firehose': [control, ...logged.map((each) => subscribed([each]))].map(compact).join(''),
    'filter-log-events': pretty({ events: logged, searchedLogStreams: [] }),
    "a function's log": pretty({ events: texts.map((text) => ({ message: `${TIME}\tid\tINFO\tgot ${text}\n` })) }),
    'get-query-results': pretty({
      queryLanguage: 'CWLI',
      results: texts.map((value) => [
        { field: '@timestamp', value: TIME },
        { field: '@message', value },
      ]),
    }),
    'Logs Insights, exported as JSON': pretty(
      events.map((event) => ({ eventSource: 'sqs', eventName: 'CreateQueue', '@message': event })),
    ),
    'Logs Insights, exported as CSV': `@timestamp,@message\n${lines((text) => `${TIME},${quoted(text)}`)}`,
    'a log group, exported to S3': lines((text) => `${TIME} ${text}`),
    'aws logs tail': lines((text) => `${TIME} 2031/04/05/[$LATEST]0a ${text}`),
    'aws logs tail --format json': events.map((event) => `${TIME} stream\n${pretty(event)}`).join('\n'),
  };

  describe.each(Object.entries(FORMS))('as %s', (_, text) => {
    it.each(Object.entries(SAVINGS))('read the same %s', async (_, save) => {
      expect(await eventsOf(save(text))).toEqual(events);
      expect(warnings).toBe('');
    });
  });

  it('reads a folder of logs in order, passing over digests, hidden files and, with a warning, other files', async () => {
    const folder = scratchFolder({
      'CloudTrail/eu-west-1/02/b.json.gz': gzipSync(compact({ Records: events.slice(1) })),
      'CloudTrail/eu-west-1/01/a.json.gz': gzipSync(compact({ Records: events.slice(0, 1) })),
      'CloudTrail-Digest/eu-west-1/01/a.json.gz': gzipSync(compact(digest)),
      'CloudTrail/.DS_Store': Buffer.alloc(8),
      'aws-logs-write-test': 'Permission Check Successful',
      'notes.txt': 'from the audit',
    });
    const entries = await all(readEvents(folder));
    expect(contents(entries)).toEqual(events);
    expect(entries[0].name).toBe(join(folder, 'CloudTrail/eu-west-1/01/a.json.gz'));
    expect(warnings).toMatch(/^warning: skipped, since \S+notes.txt is not JSON.*\n$/);
  });

  it('counts a message that holds no event as one entry, and keeps those around it', async () => {
    const entries = await eventsOf(compact(received([texts[0], 'hello', 'H4sIAAAAAAAAdamaged', texts[1]])));
    expect(entries).toMatchObject([events[0], { Body: 'hello' }, { MessageId: 'm' }, events[1]]);
  });

  it('never takes an event for an envelope', async () => {
    const event = { ...events[0], Records: [events[1]], detail: { message: texts[2] } };
    expect(await eventsOf(compact(event))).toEqual([event]);
  });

  it('takes an envelope of any size, whichever field comes first', async () => {
    const many = Array(LIMITS.eventBytes / 64).fill(logged[0]);
    expect(await eventsOf(compact(subscribed(many)))).toHaveLength(many.length);
  });

  it('stops unzipping envelopes at their allowance, and opening them at a depth', () => {
    const data = zipped(events[0]);
    expect(() => [...unwrap([data, data], { bytes: texts[0].length + 10 })]).toThrow('holds too much');
    const deep = JSON.parse(`${'{"a":'.repeat(100)}${texts[0]}${'}'.repeat(100)}`);
    expect([...unwrap(deep)]).toEqual([deep]);
  });

  it.each([
    ['Kubernetes objects', { apiVersion: 'v1', items: [] }],
    ['without their records', [{ EventId: '1', EventName: 'CreateQueue' }]],
    ['add `fields @message`', { results: [[{ field: '@ptr', value: 'p' }]] }],
    ['CloudTrail Lake', { QueryResultRows: [[{ eventName: 'CreateQueue' }]] }],
    ['delivered logs to S3', received([compact(notification(compact({ s3Bucket: 'b', s3ObjectKey: ['k'] })))])],
    ['bodies are not events', received(['hello'])],
    ['check the log group', { events: [{ logStreamName: 's', message: 'START' }] }],
    ["Azure's activity log", [{ operationName: { value: 'write' } }]],
    ['has fields such as name, size', { name: 'secret', size: 1 }],
  ])('says %j of JSON in which nothing is an event', async (looks, value) => {
    expect(await eventsOf(pretty(value))).toHaveLength(1);
    expect(warnings).toMatch(/^warning: nothing in \S+ is an event: .*\n$/);
    expect(warnings).toContain(looks);
  });

  it('loses no other line, wherever one is cut short', async () => {
    for (const whole of [compact(events[1]), compact([events[1]])]) {
      for (let length = 1; length < whole.length; length++) {
        const cut = whole.slice(0, length);
        const lines = [cut, compact(events[0]), cut, 'nonsense', compact(events[2]), compact(events[0]), cut];
        expect(await split(lines), cut).toEqual([
          'not-json',
          events[0],
          'not-json',
          'not-json',
          events[2],
          events[0],
          'not-json',
        ]);
      }
    }
  });

  it('counts a broken pretty-printed event once, and reads the next', async () => {
    const broken = pretty(events[0]).slice(0, -1);
    expect(await all(readEvents(saved(`${broken}${pretty(events[1])}`)))).toMatchObject([
      { line: 1, fault: 'not-json' },
      { line: broken.split('\n').length, value: events[1] },
    ]);
  });

  it('splits any values, however they are printed', async () => {
    const printed = fc.array(fc.tuple(fc.jsonValue(), fc.constantFrom(undefined, 1, 4, '\t')));
    const roundTrips = async (entries) => {
      const texts = entries.map(([value, indent]) => JSON.stringify(value, undefined, indent));
      expect(await split(texts.join('\n').split('\n'))).toEqual(texts.map((text) => JSON.parse(text)));
    };
    await fc.assert(fc.asyncProperty(printed, roundTrips), { seed: 1 });
  });

  it('splits joined values wherever the chunks end', async () => {
    const joined = fc.array(
      fc.oneof(fc.array(fc.jsonValue()), fc.dictionary(fc.string(), fc.jsonValue())).map(compact),
    );
    const roundTrips = async (texts, size) => {
      const chunks = texts.join('').match(new RegExp(`.{1,${size}}`, 'gs')) ?? [];
      expect(contents(await all(jsonDocuments(linesOf(chunks, 'it'))))).toEqual(texts.map((text) => JSON.parse(text)));
    };
    await fc.assert(fc.asyncProperty(joined, fc.integer({ min: 1, max: 20 }), roundTrips), { seed: 1 });
  });

  it.each(['\n', '{'])('hands an event on as soon as %j follows it', async (next) => {
    function* chunks() {
      yield texts[0] + next;
      throw new Error('read too far');
    }
    expect((await jsonDocuments(linesOf(chunks(), 'it')).next()).value).toEqual({ line: 1, value: events[0] });
  });

  it('refuses an oversized or bottomless line, but not a long list', async () => {
    const padding = 'x'.repeat(LIMITS.eventBytes);
    const bottomless = '['.repeat(LIMITS.eventBytes) + ']'.repeat(LIMITS.eventBytes);
    const lines = [compact({ padding }), bottomless, compact({ Records: [events[0]], padding })];
    expect(await eventsOf(lines.join('\n'))).toEqual(['too-large', 'too-deep', events[0]]);
  });

  it('keeps bad lines that come before the first event, in order', async () => {
    expect(await eventsOf(`# saved\noops\n${compact(events[0])}`)).toEqual(['not-json', 'not-json', events[0]]);
  });

  it('reads an empty file as no events', async () => {
    expect(await eventsOf('')).toEqual([]);
    expect(warnings).toContain('holds no events');
  });

  it.each([
    ['UTF-16', Buffer.from(`\ufeff${compact(events)}`, 'utf16le'), /UTF-16.*save it as UTF-8/],
    ['YAML', stringify(events), /is not JSON.*--output json/],
    [
      "the console's CSV",
      `User name,Event time,Event source,Event name\nme,${TIME},s3,PutBucketAcl`,
      /parameters.*JSON/,
    ],
    ['an error of the AWS CLI', '\nAn error occurred (AccessDenied) when calling it', /error of the AWS CLI/],
    ['a zip', Buffer.from(zipSync({ 'a.json': Buffer.from(compact(events).repeat(9)) }, { mtime: TIME })), /unpack/],
    ['a CSV that was cut short', `@message\n${quoted(texts[0]).slice(0, 20)}`, /not valid CSV near line 2/],
    ['a log that was cut short', pretty({ Records: events }).slice(0, -9), /syntax error/],
    ['a gzip that was cut short', gzipSync(compact(events)).subarray(0, 30), /unexpected end of file/],
  ])('names the cause for %s', async (_, content, cause) => {
    await expect(eventsOf(content)).rejects.toSatisfy(
      (error) => error instanceof InputError && cause.test(error.message),
    );
  });
});

describe('text', () => {
  it('keeps a character whole across chunks', async () => {
    const text = '€'.repeat(100_000);
    expect(await readText(saved(text))).toBe(text);
  });

  it('stops unzipping at the limit', async () => {
    const file = saved(gzipSync('x'.repeat(1_000_000)));
    await expect(readText(file, 1000)).rejects.toThrow('over 1000 bytes');
    await expect(all(linesOf(readChunks(file), file, 1000))).rejects.toThrow('over 1000 bytes');
  });

  it('names a missing file and a folder', async () => {
    const folder = scratchFolder();
    await expect(readText(join(folder, 'absent'))).rejects.toThrow(/cannot read .*absent: ENOENT/);
    await expect(readText(folder)).rejects.toThrow(/cannot read .*EISDIR/);
  });
});

describe('objects', () => {
  const items = ['a', 'b'].map((name) => ({ apiVersion: 'example.com/v1', kind: 'Thing', metadata: { name } }));
  const list = { apiVersion: 'v1', kind: 'List', items };
  const objectsOf = (content) => all(readObjects([saved(content)]));
  const [a, b] = items.map((item) => `---\n# Source: things/templates/thing.yaml\n${stringify(item)}`);
  const pulled = 'Pulled: charts.example.org/things:2.0.1\nDigest: sha256:0f1e2d3c\n';
  const release = 'NAME: things\nLAST DEPLOYED: Tue Mar  3 04:05:06 2026\nSTATUS: pending-install\nTEST SUITE: None\n';
  const FORMS = {
    'a chart that Helm pulled from a registry': pulled + a + b,
    'several such charts in one file': pulled + a + pulled + pulled + b + pulled,
    "a chart among Helm's warnings": `WARNING: Kubernetes configuration file is group-readable. Location: config\n${a}coalesce.go:237: warning: skipped value for things.tags: Not a table.\nlevel=WARN msg="x: y"\n${b}`,
    'a chart whose dependencies Helm fetched': `Saving 1 charts\nDownloading base from repo oci://charts.example.org\n${pulled}Deleting outdated charts\n${a}${b}`,
    "Helm's dry run": `Release "things" does not exist. Installing it now.\n${release}HOOKS:\n${a}MANIFEST:\n${b}\nNOTES:\nInstalled: see\n  this: [page\n`,
    'two releases from `helm get all`': [a, b]
      .map((one) => `${release}COMPUTED VALUES:\nkind: x\n\nHOOKS:\nMANIFEST:\n${one}`)
      .join(''),
    'an object and then a chart': stringify(items[0]) + pulled + b,
    "an object after Helm's notes": `${release}MANIFEST:\n${a}NOTES:\nDone.\n${stringify(items[1])}`,
    'a YAML List': stringify(list),
    'YAML documents': `# saved\n---\n${items.map((item) => stringify(item)).join('---\n')}---\n`,
    'a JSON List': pretty(list),
    'a JSON array': pretty(items),
    'JSON objects one after another': items.map(pretty).join('\n'),
    'JSON objects as YAML documents': items.map(pretty).join('\n---\n'),
    'JSON Lists joined by cat': items.map((item) => compact({ ...list, items: [item] })).join(''),
    'JSON Lists slurped by jq': pretty(items.map((item) => ({ ...list, items: [item] }))),
    'YAML Lists appended to one file': items.map((item) => stringify({ ...list, items: [item] })).join(''),
    "YAML among kubectl's warnings": `Warning: A is old\nWarning: B is old: use C\n${stringify(list)}No resources found`,
    "JSON among kubectl's warnings and logs": `\u001b[33;1mWarning:\u001b[0m old\nI0405 06:07:08.123456  7 request.go:697] Waited for 1s\n${pretty(list)}`,
  };

  describe.each(Object.entries(FORMS))('as %s', (_, text) => {
    it.each(Object.entries(SAVINGS))('read the same %s', async (_, save) => {
      expect(await objectsOf(save(text))).toEqual(items);
    });
  });

  it.each(['', 'apiVersion: v1\nkind: List\nitems: []', 'apiVersion: v1\nkind: List\nitems:'])(
    'finds none in %j',
    async (text) => {
      expect(await objectsOf(text)).toEqual([]);
    },
  );

  it('reads the manifests in a folder', async () => {
    const folder = scratchFolder({ 'a.yaml': stringify(items[0]), 'b/b.json': pretty(items[1]), 'README.md': 'Hello' });
    expect(await all(readObjects([folder]))).toEqual(items);
  });

  it('warns that objects may be missing where kubectl failed for some kind', async () => {
    expect(await objectsOf(`${stringify(list)}Error from server (Forbidden): no`)).toEqual(items);
    expect(warnings).toMatch(/may lack objects.*Forbidden/);
  });

  it('keeps a timestamp as text', async () => {
    const dying = { ...items[0], metadata: { name: 'c', deletionTimestamp: '2026-03-04T05:06:07Z' } };
    expect(await objectsOf(stringify(dying))).toEqual([dying]);
  });

  it('keeps the zeros of an unquoted account id', async () => {
    const [object] = await objectsOf(`${stringify(items[0])}status:\n  ownerId: 001122334455`);
    expect(object.status).toEqual({ ownerId: '001122334455' });
  });

  it.each([
    ['an entry that is no object', pretty([items[0], { kind: 'Thing' }]), /object 2 of .*apiVersion/s],
    ["kubectl's table", 'NAME     SYNCED   READY\norders   True     True', /kubectl get -o yaml/],
    ["kubectl's error", 'error: You must be logged in', /only an error of kubectl: .*logged in/],
    ["Helm's error", 'Error: chart "things" not found', /only an error of Helm: .*not found/],
    ["a chart's values", 'aws:\n  region: eu-west-1\nreconcile:\n  defaultResyncPeriod: 600', /helm get manifest/],
    ["a chart's template", 'apiVersion: v1\nkind: Thing\n{{- if .Values.on }}\nspec: {}\n{{- end }}', /helm template/],
    ['events', compact({ 'detail-type': 'Change' }), /looks like events/],
    ['a broken rule for events', 'apiVersion: v1\npattern: {"detail-type": [', /not valid YAML/],
    ['broken YAML', 'kind: [Thing', /not valid YAML: unexpected end.*line 2/s],
    ['bottomless nesting', `spec: ${'['.repeat(20_000)}${']'.repeat(20_000)}`, /nested deeper/],
  ])('names the cause for %s', async (_, text, cause) => {
    await expect(objectsOf(text)).rejects.toSatisfy(
      (error) => error instanceof InputError && cause.test(error.message),
    );
  });
});
