import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { configFrom, loadConfig } from '../../shared/config/load.ts';
import { InputError } from '../../shared/errors.ts';
import { LIMITS } from '../../shared/limits.ts';
import { runCli, scratchFolder } from '../support/cli.ts';

const load = (content) => loadConfig(join(scratchFolder({ 'kubenudge.yaml': content }), 'kubenudge.yaml'));

describe('a setting that cannot do what was meant', () => {
  it.each([
    ['polls: {kinds: [Queue]}', 'polls.kinds[0]: expected Kind.group or a pattern'],
    ['polls: {interval: 1h30m}', 'polls.interval: expected a duration with one unit'],
  ])('%j is refused', (text, message) => expect(load(text)).rejects.toThrow(message));

  it('gets a warning where it is valid, but can only do harm or nothing', async () => {
    const cwd = scratchFolder({
      'kubenudge.yaml': 'accounts: [production]\nexclude: {kinds: [Queue, Role.*]}\ntiming: {silentAfter: 5m}',
    });
    const { code, stderr } = await runCli(['subscriptions', 'list'], { cwd });
    expect(code).toBe(0);
    expect(stderr.trim().split('\n')).toEqual([
      expect.stringContaining('Queue in exclude.kinds'),
      expect.stringContaining('production in accounts is taken as a Google Cloud project id'),
      expect.stringContaining('timing.silentAfter'),
    ]);
  });
});

describe('kubenudge.yaml', () => {
  const clean = 'accounts:\n  - "001122334455"\ntiming:\n  firstGap: 20s\n';

  it.each([
    ['as it is', clean],
    ['with CRLF and a byte order mark', `\ufeff${clean.replaceAll('\n', '\r\n')}`],
    ['with CR and no-break spaces', clean.replaceAll('\n', '\r').replaceAll(' ', '\u00a0')],
    ['with an unquoted account id', clean.replaceAll('"', '')],
    ['with document markers', `---\n${clean}---\n`],
    ['with emptied keys', `${clean}  longestGap:\nexclude:\n  # kinds: [x]\nazure:\n`],
    ['with spaces and capitals', 'accounts: [" 001122334455 "]\ntiming: {firstGap: 20 S}'],
    ['as JSON', '{"accounts": ["001122334455"], "timing": {"firstGap": "20s"}}'],
  ])('reads the same %s', async (_, text) => {
    const { config } = await load(text);
    expect(config).toMatchObject({ accounts: ['001122334455'], timing: { firstGap: 20_000 } });
    expect(config).toEqual((await load(clean)).config);
  });

  it.each(['', '\n', '# nothing yet\n', '---\n'])('takes every default if it holds %j', async (text) => {
    expect(await load(text)).toEqual(configFrom({}));
  });

  it('passes on what the file says, without defaults', async () => {
    expect((await load(clean)).settings).toEqual({ accounts: ['001122334455'], timing: { firstGap: '20s' } });
  });

  it('reports all its errors together, unknown keys included', async () => {
    const { message } = await load('acounts: []\naccounts: [1122334455]\ntiming: {firstGap: 20}').catch(
      (error) => error,
    );
    for (const problem of [
      '"acounts"',
      'accounts[0]: expected an AWS account id',
      'timing.firstGap: expected a duration',
    ])
      expect(message).toContain(problem);
  });

  const aliases = [...'abcdefgh'].map((name, at) => `${name}: &n${at + 1} [${`*n${at},`.repeat(9)}]`);

  it.each([
    ['UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le'), /UTF-16/],
    ['a tab', 'timing:\n\tfirstGap: 20s', /tab.*line 2/],
    ['a repeated key', `${clean}accounts: []`, /duplicated.*line 5/],
    ['two documents', `${clean}---\nworkers: [edge]`, /several YAML documents/],
    ['an unquoted leading *', 'exclude:\n  kinds: [*.aws.upbound.io]', /quotes/],
    ['aliases that multiply', ['z: &n0 [1]', ...aliases].join('\n'), /alias/],
    ['its size', '#'.repeat(LIMITS.configBytes + 1), /over \d+ bytes/],
  ])('is refused for %s, with the cause', async (_, content, cause) => {
    const error = await load(content).catch((error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(cause);
  });

  it('is not passed over if it was saved as .yml', async () => {
    const result = await runCli(['subscriptions', 'list'], { cwd: scratchFolder({ 'kubenudge.yml': clean }) });
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining('rename kubenudge.yml') });
  });

  it('must exist if it is named', async () => {
    await expect(loadConfig(join(scratchFolder(), 'absent.yaml'))).rejects.toThrow(/cannot read .*absent\.yaml/);
  });
});
