import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { queueChanged } from '../../cli/local/sample.ts';
import { LIMITS } from '../../shared/limits.ts';
import { runCli, startCli } from '../support/cli.ts';
import { eventually, startPipeline } from '../support/pipeline.ts';

test('the demo shows drift corrected, a duplicate dropped, a burst merged, noise ignored, two clusters woken and polls that follow their feed', {
  tags: ['real-time'],
}, async () => {
  const { code, stdout } = await runCli(['demo']);
  expect(code).toBe(0);
  const scenes = stdout.split(/^\d\. /m).slice(1);
  expect(scenes[0]).toMatch(/prod Queue\/orders\s+result +the timeout is now 30 s/);
  expect(scenes[1]).toMatch(/1 duplicate\s+nudges +none/);
  expect(scenes[2]).toMatch(/100 routed\s+targets .*\d+ merged.*\s+nudges +prod Instance\/web ×\d\n/);
  expect(scenes[3]).toMatch(/1 own-write\s+nudges +none/);
  expect(scenes[4]).toContain('prod Record/www, standby Record/www');
  const long = /polls +Queue\/orders 1[012]h\w+, Queue\/invoices 1[012]h\w+, Instance\/shop-db short\n.*reads a Secret/;
  expect(scenes[5]).toMatch(long);
  expect(scenes[6]).toMatch(long);
  expect(scenes[6]).toMatch(/nudges +none/);
  expect(scenes[7]).toMatch(/nudges +prod Instance\/shop-db\n/);
  expect(scenes[7]).toMatch(long);
  expect(scenes.at(-1)).toMatch(/1 routed \(recovered from history\).*nudges +prod Queue\/orders\n.*is 30 s again/s);
});

test('`local` says where it listens, nudges its stand-in, and stops cleanly', { tags: ['real-time'] }, async () => {
  const local = startCli(['local']);
  onTestFinished(() => void local.child.kill('SIGKILL'));
  await eventually(() => expect(local.output.stdout).toMatch(/^listening on http:\/\/127\.0\.0\.1:\d+\n$/));
  const url = local.output.stdout.trim().split(' ').at(-1);
  const response = await fetch(`${url}/events`, { method: 'POST', body: JSON.stringify(queueChanged('orders')) });
  expect(response.status).toBe(202);
  await eventually(() => expect(local.output.stderr).toMatch(/outcome=sent .*stand-in\/Queue\S+\/orders/));
  const added = await runCli(['clusters', 'add', 'prod', '--context', 'prod', '--endpoint', url]);
  expect(added).toMatchObject({ code: 1, stderr: expect.stringContaining('the only context is stand-in') });
  expect((await local.stop()).code).toBe(0);
});

test('`local --json` gives its URL in one line', { tags: ['real-time'] }, async () => {
  const local = startCli(['local', '--json']);
  onTestFinished(() => void local.child.kill('SIGKILL'));
  await eventually(() => expect(local.output.stdout).toMatch(/^\{"url":"http:\/\/127\.0\.0\.1:\d+"\}\n$/));
});

test('`local` names a kubeconfig that is missing, and exits with 2', { tags: ['real-time'] }, async () => {
  const { code, stderr } = await runCli(['local', '--kubeconfig', 'no-such-file']);
  expect([code, stderr]).toEqual([
    2,
    expect.stringMatching(/^error: cannot read the kubeconfig no-such-file[^\n]*\n$/),
  ]);
});

describe('POST /events', () => {
  const event = JSON.stringify(queueChanged('orders'));

  test.each([
    ['an event saved with a byte order mark', 202, { body: `\uFEFF${event}\r\n` }],
    ['an empty array', 202, { body: '[]' }],
    ['what is not JSON', 400, { body: '{"id":' }],
    ['endless nesting', 400, { body: `${'['.repeat(100_000)}${']'.repeat(100_000)}` }],
    ['an event that SQS would refuse', 413, { body: JSON.stringify(['x'.repeat(LIMITS.eventBytes)]) }],
    ['a body past the limit', 413, { body: ' '.repeat(LIMITS.requestBytes + 1) }],
    ['one broken line among events', 400, { body: `${event}\n{"id":\n` }],
    ['no body', 400, {}],
    ['a web page', 403, { body: event, headers: { origin: 'https://example.com' } }],
  ])('answers %s with %i', async (_, status, request) => {
    const pipeline = await startPipeline();
    expect((await fetch(`${pipeline.url}/events`, { method: 'POST', ...request })).status).toBe(status);
  });

  test('takes the forms that `match` takes, and says what a body of no events looks like', async () => {
    const pipeline = await startPipeline();
    const post = async (body) => (await fetch(`${pipeline.url}/events`, { method: 'POST', body })).json();
    const log = JSON.stringify({ Records: [queueChanged('orders').detail, queueChanged('invoices').detail] });
    expect(await post(gzipSync(log + JSON.stringify({ Messages: [{ Body: event }] })))).toEqual({ queued: 3 });
    expect(await post('{"apiVersion":"v1"}')).toEqual({ queued: 1, warning: expect.stringContaining('Kubernetes') });
  });
});
