import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished, vi } from 'vitest';
import { connect } from '../../../cli/admin/client.ts';
import { listen, shutDown } from '../../../cli/local/loopback.ts';
import { createProgram, run } from '../../../cli/program.ts';
import { targetId } from '../../../shared/model/target.ts';
import { KINDS, objectOfKind } from '../../support/kinds.ts';
import { startPipeline } from '../../support/pipeline.ts';

// The commands load on first use, and minutes of virtual time could pass while a test waited for that.
await createProgram([]);

export const ACCOUNT = '123456789012';
export const queueArn = (name: string, account = ACCOUNT) => `arn:aws:sqs:us-east-1:${account}:${name}`;

export const apps = objectOfKind(KINDS.kustomization, 'apps', { metadata: { namespace: 'flux-system' } });
export const APPS = 'Kustomization.kustomize.toolkit.fluxcd.io/flux-system/apps';

export const queueIn = (account: string, name: string, objectName = name) =>
  objectOfKind(KINDS.queue, objectName, { status: { atProvider: { arn: queueArn(name, account) } } });

export const ackGroup = (name: string, state: string) =>
  objectOfKind(KINDS.ackReplicationGroup, name, {
    spec: { replicationGroupID: name },
    status: {
      status: state,
      ackResourceMetadata: { arn: `arn:aws:elasticache:us-east-1:${ACCOUNT}:replicationgroup:${name}` },
      conditions: [
        {
          type: 'ACK.ResourceSynced',
          status: state === 'available' ? 'True' : 'False',
          lastTransitionTime: '2020-01-01T00:00:00Z',
        },
      ],
    },
  });

export const targetsOf = (items) => items.map(({ target }) => targetId(target));

/** Has a stand-in's provider answer every nudge, as a Crossplane provider can from runtime v2.3. upjet does not. */
export function answerNudges(cluster) {
  cluster.server.onPatch(({ object, annotations }) => {
    const lastHandledReconcileAt = annotations['crossplane.io/reconcile-requested-at'];
    if (!lastHandledReconcileAt) return;
    const conditions = [{ type: 'Synced', status: 'True' }];
    cluster.server.apply({ ...object, status: { ...object.status, lastHandledReconcileAt, conditions } });
  });
}

/** Runs the CLI in this process, which spares the second or two that a child takes to start. */
export async function runHere(...args: string[]) {
  const output = { stdout: '', stderr: '' };
  const spies = (['stdout', 'stderr'] as const).map((stream) =>
    vi.spyOn(process[stream], 'write').mockImplementation((chunk) => {
      output[stream] += chunk;
      return true;
    }),
  );
  try {
    return { code: await run(['node', 'kubenudge', ...args]), ...output };
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}

/** The help of every command that does something, by its words. */
export async function helpPages(...words: string[]): Promise<[string, string][]> {
  const { stdout } = await runHere(...words, '--help');
  const listed = stdout.includes('[command]') ? stdout.split('\nExamples:')[0].matchAll(/^ {2}([a-z]+)\b/gm) : [];
  const pages = [];
  for (const [, name] of listed) if (name !== 'help') pages.push(...(await helpPages(...words, name)));
  return pages.length > 0 ? pages : [[words.join(' '), stdout]];
}

/** A pipeline with the CLI's own client (`call`) and the CLI itself (`cli`) pointed at it. */
export async function startAdmin(options?: Parameters<typeof startPipeline>[0]) {
  const pipeline = await startPipeline(options);
  const cli = (...args: string[]) => runHere(...args, '--endpoint', pipeline.url);
  async function json(...args: string[]) {
    const { stdout, stderr } = await cli(...args, '--json');
    if (!stdout) throw new Error(stderr);
    return JSON.parse(stdout);
  }
  return { ...pipeline, call: connect({ stage: 'local', endpoint: pipeline.url }), cli, json };
}

/** A server on loopback for AWS's JSON APIs. `actions` maps an action's name to its answer, and may be changed. */
export async function fakeAws(actions: Record<string, (input) => object>) {
  const server = createServer(async (request, response) => {
    const action = String(request.headers['x-amz-target']).split('.').at(-1);
    const input = JSON.parse(await text(request));
    try {
      response.end(JSON.stringify(actions[action](input)));
    } catch (error) {
      response.writeHead(400).end(JSON.stringify({ __type: 'AccessDeniedException', message: error.message }));
    }
  });
  const url = await listen(server);
  onTestFinished(() => shutDown(server));
  return url;
}

/** Secrets Manager, with each secret's value given as a cluster's credentials. */
export const fakeSecrets = (secrets: Record<string, object>) =>
  fakeAws({
    GetSecretValue({ SecretId }) {
      if (!secrets[SecretId]) throw new Error(`no secret is named ${SecretId}`);
      return { SecretString: JSON.stringify(secrets[SecretId]) };
    },
  });

export const resultsOf = (checks) => Object.fromEntries(checks.map(({ stage, result }) => [stage, result]));
