/** Programs written for a release must keep working, and what it stored must open. Anything may be added. */
import { difference } from 'es-toolkit';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseClustersFile } from '../../cli/commands/clusters/file.ts';
import { parseRoutesFile } from '../../cli/commands/routes/file.ts';
import { stackIn } from '../../cli/stack/deployed.ts';
import { configFrom } from '../../shared/config/load.ts';
import { formatOwnPoll, POLL_ANNOTATION, parseOwnPoll } from '../../shared/controllers/poll-interval.ts';
import { formatToken, parseToken } from '../../shared/model/token.ts';
import { parseInboxMessage, parseWorkerMessage } from '../../shared/queues/workers.ts';
import { RELEASES, releasedLines, releasedRecords, releasedText } from '../released/release.ts';
import { commandSurface, fieldSurface, metricSurface, resourceSurface, settingSurface } from '../released/surface.ts';

/** Fields that are gone, and that only passed from the stack to the CLI. */
const NEVER_PRINTED = [
  'report.begin .clusters[].hasOldWorker',
  ...['', '[].feed', '[].state', '[].gaps', '[].gapTime'].map((field) => `report.begin .feeds${field}`),
];

describe.each(RELEASES)('of $version', ({ version }) => {
  test.each([
    ['commands', commandSurface],
    ['settings', settingSurface],
    ['metrics', metricSurface],
    ['resources', resourceSurface],
    ['fields', fieldSurface],
  ])('the %s are all still there, unchanged', async (name, surface) => {
    expect(difference(releasedLines(`${version}/${name}.txt`), [...(await surface()), ...NEVER_PRINTED])).toEqual([]);
  });

  test('an exported routes file opens whole', () => {
    const text = releasedText(`${version}/routes.yaml`);
    expect(parseRoutesFile(text, 'routes.yaml')).toEqual(parse(text).routes);
  });

  test('the tokens open whole', () => {
    const tokens = releasedRecords(`${version}/table.jsonl`).flatMap(({ token }) => token ?? []);
    expect(tokens).not.toEqual([]);
    expect(tokens.map((token) => formatToken(parseToken(token)))).toEqual(tokens);
  });
});

test("what either release left in a worker's queues opens", () => {
  const queued = (name) => releasedRecords('0.2.0/queues.jsonl').filter(({ queue }) => queue === name);
  for (const { body } of [...releasedRecords('0.1.0/from-worker.jsonl'), ...queued('r-edge.fifo')])
    expect(parseWorkerMessage(JSON.stringify(body)), JSON.stringify(body)).toBeDefined();
  for (const body of [...releasedRecords('0.1.0/to-worker.jsonl'), ...queued('w-edge').map(({ body }) => body)])
    expect(parseInboxMessage(JSON.stringify(body)), JSON.stringify(body)).toBeDefined();
});

describe('of 0.2.0 alone', () => {
  test('an exported clusters file opens whole', () => {
    const both = { shadow: false, managePolls: true };
    expect(parseClustersFile(releasedText('0.2.0/clusters.yaml'), 'clusters.yaml')).toEqual([
      { ...both, name: 'edge', connection: { type: 'worker' }, controllerRoles: [] },
      {
        ...both,
        name: 'prod',
        connection: { type: 'kubeconfig', context: 'prod' },
        controllerRoles: ['arn:aws:iam::123456789012:role/crossplane'],
      },
    ]);
  });

  test("long polls are known as kubenudge's own, and a user's interval is not", () => {
    const intervals = releasedRecords('0.2.0/objects.jsonl').flatMap(
      ({ object }) => object.metadata.annotations?.[POLL_ANNOTATION] ?? [],
    );
    const ours = intervals.filter((interval) => parseOwnPoll(interval) !== undefined);
    expect(difference(intervals, ours)).toEqual(['5m']);
    expect(ours.map((interval) => formatOwnPoll(parseOwnPoll(interval)))).toEqual(ours);
  });

  test("the settings that a stack's template records open whole, and are still valid", () => {
    const [{ settings, Metadata }] = releasedRecords('0.2.0/metadata.jsonl');
    expect(stackIn({ Metadata, Resources: {} })).toMatchObject({ version: '0.2.0', settings });
    expect(configFrom(settings).config).toMatchObject(settings);
  });
});
