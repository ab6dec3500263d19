import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { fromJSONSchema } from 'zod';
import { editorSchema } from '../../../cli/settings/schema.ts';
import { TEMPLATE } from '../../../cli/settings/template.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { parseYaml } from '../../../shared/config/yaml.ts';
import { runCli, scratchFolder } from '../../support/cli.ts';

const schema = JSON.parse(editorSchema());
const editor = fromJSONSchema(schema);
const editorTakes = (text) => editor.safeParse(parse(text)).success;
const load = (text) => configFrom(parseYaml(text, 'the example') ?? {}).config;

const uncommented = TEMPLATE.replace(/^# (?!yaml-language-server)/gm, '');
const examples = uncommented.split('\n\n').filter((block) => parse(block) !== null);

describe('kubenudge init', () => {
  // After a change to the settings or the template, `npx vitest run -u init` renews both.
  it('writes the files that the repository has', async () => {
    const cwd = scratchFolder();
    expect(await runCli(['init'], { cwd })).toMatchObject({ code: 0, stderr: '' });
    for (const file of ['kubenudge.yaml', 'kubenudge.schema.json'])
      await expect(readFileSync(join(cwd, file), 'utf8')).toMatchFileSnapshot(`../../../${file}`);
  });

  it('replaces settings only when forced', async () => {
    const cwd = scratchFolder({ 'kubenudge.yaml': 'workers: [edge]' });
    const settings = () => readFileSync(join(cwd, 'kubenudge.yaml'), 'utf8');
    expect(await runCli(['init'], { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining('--force') });
    expect(readdirSync(cwd)).toEqual(['kubenudge.yaml']);
    const { stdout } = await runCli(['init', '--schema-only', '--json'], { cwd });
    expect(JSON.parse(stdout)).toEqual({ files: ['kubenudge.schema.json'] });
    expect(settings()).toBe('workers: [edge]');
    await runCli(['init', '--force'], { cwd });
    expect(settings()).toBe(TEMPLATE);
  });
});

describe('the template', () => {
  it('changes nothing as it is written', () => {
    expect(load(TEMPLATE)).toEqual(load(''));
    expect(editorTakes(TEMPLATE)).toBe(true);
  });

  it('shows every top-level key', () => {
    expect(examples.flatMap((block) => Object.keys(parse(block))).sort()).toEqual(
      Object.keys(schema.properties).sort(),
    );
  });

  it.each([...examples, uncommented])('has examples that are valid when uncommented (%#)', (text) => {
    expect(() => load(text)).not.toThrow();
    expect(editorTakes(text)).toBe(true);
  });

  it('is right about the defaults', () => {
    const { timing, budgets } = load(uncommented);
    expect({ timing, budgets: { ...budgets, services: {} } }).toEqual({
      timing: load('').timing,
      budgets: load('').budgets,
    });
  });
});

describe('the schema for editors', () => {
  it.each([
    'accounts: [111122223333, 001122334455]',
    'providerConfigs: {default: 111122223333}',
    'accounts:\nexclude:\nazure:\ntiming:\n  firstGap:\nstack:\n  logRetentionDays:',
    'assertions: [{kind: A.b, assert: {field: status.ready, in: [true, 200]}}]',
  ])('takes %j, as the loader does', (text) => {
    expect(() => load(text)).not.toThrow();
    expect(editorTakes(text)).toBe(true);
  });

  it.each(['acounts: []', 'accounts: [abc]', 'workers: [7]', 'azure:\n  secretId:', 'stack: {logRetentionDays: 2}'])(
    'refuses %j, as the loader does',
    (text) => {
      expect(() => load(text)).toThrow();
      expect(editorTakes(text)).toBe(false);
    },
  );
});
