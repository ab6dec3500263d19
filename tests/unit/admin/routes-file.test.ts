import { describe, expect, it } from 'vitest';
import { formatRoutesFile, parseRoutesFile } from '../../../cli/commands/routes/file.ts';
import { planImport } from '../../../cli/commands/routes/plan.ts';
import { KINDS, targetOfKind } from '../../support/kinds.ts';

const route = (key, rest = {}) => ({
  key,
  target: targetOfKind(KINDS.kustomization, 'apps'),
  origin: 'manual',
  ...rest,
});

const CLEAN = `version: 1
routes:
  - resource: aws:sqs:orders
    account: "012345678901"
    cluster: prod
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    namespace: flux-system
    name: apps
`;

describe('the routes file', () => {
  it('is the same whatever order the routes come in', () => {
    const routes = ['aws:s3:b', 'aws:s3:B', 'aws:s3:a'].map((key) => route(key));
    expect(formatRoutesFile(routes.toReversed())).toBe(formatRoutesFile(routes));
  });

  it.each([
    ['a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
    ['an unquoted account', CLEAN.replaceAll('"', '')],
    ['capitals and spaces', CLEAN.replace('prod', '" Prod "').replace('apps', 'Apps')],
    ['a quoted version and an empty field', CLEAN.replace('version: 1', 'version: "1"').concat('    region:\n')],
  ])('reads the same with %s', (_, text) => {
    expect(parseRoutesFile(text, 'f')).toEqual(parseRoutesFile(CLEAN, 'f'));
  });

  it.each([
    ['', 'f is empty'],
    ['version: 1\n', 'expected a list of routes'],
    ['version: 2\nroutes: []', 'newer format'],
    ['routes: []', 'version: expected 1'],
    [CLEAN.replace('namespace', 'namepsace'), 'namepsace'],
    [CLEAN.replace('name: apps', 'name: ../secrets'), 'routes[0].name'],
  ])('refuses %j', (text, message) => {
    expect(() => parseRoutesFile(text, 'f')).toThrow(message);
  });
});

describe('the plan of an import', () => {
  it('does not count who added a route as a change', () => {
    const plan = planImport([route('k', { addedBy: 'one' })], [route('k', { addedBy: 'another' })], true);
    expect(plan).toEqual({ added: [], changed: [], removed: [], unchanged: 1, kept: 0 });
  });

  it('makes one route that matches any account of two entries that differ in theirs', () => {
    const entries = ['111111111111', '222222222222'].map((account) => route('k', { account, region: 'eu-west-1' }));
    expect(planImport([], entries, false).added).toEqual([route('k', { region: 'eu-west-1' })]);
  });
});
