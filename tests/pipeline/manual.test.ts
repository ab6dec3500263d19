/** What the manual tells users to type, read from the manual and run. */
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { queueChanged } from '../../cli/local/sample.ts';
import { ownCoverOf } from '../../shared/coverage/object.ts';
import { createIdentifier } from '../../shared/matching/identify.ts';
import { KINDS, objectOfKind } from '../support/kinds.ts';
import { eventually, patched } from '../support/pipeline.ts';
import { queueArn, startAdmin } from './admin/support.ts';

/** The first block of a language under a heading. */
function blockOf(page: string, heading: string, language: string): string {
  const [, section] = readFileSync(new URL(`../../docs/${page}`, import.meta.url), 'utf8').split(`# ${heading}\n`);
  return section.split(`\`\`\`${language}\n`)[1].split('```')[0];
}

it.each(['tf.upbound.io', 'tf.m.upbound.io'])(
  'the recipe wakes a Workspace of %s, which stays uncovered',
  async (group) => {
    const settings = parse(blockOf('recipes.md', 'provider-terraform Workspaces', 'yaml'));
    const { context, register, send, runtime } = await startAdmin({ settings });
    const kind = { ...KINDS.queue, apiVersion: `${group}/v1beta1`, kind: 'Workspace', plural: 'workspaces' };
    const workspace = objectOfKind(kind, 'shop', {
      spec: { forProvider: { source: 'Inline' } },
      status: { atProvider: { outputs: { kubenudge: ['arn:aws:s3:::assets', queueArn('orders')] } } },
    });
    const cluster = await context('prod');
    await cluster.install(kind);
    await cluster.apply(workspace);
    await register('prod');
    await send(queueChanged('orders'));
    await eventually(() => expect(patched(cluster)).toEqual(['shop']));
    expect(ownCoverOf(workspace, createIdentifier(runtime.config)(workspace))).toBe('unknown-cloud');
  },
);
