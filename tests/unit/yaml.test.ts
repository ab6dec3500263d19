import fc from 'fast-check';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { parseYaml } from '../../shared/config/yaml.ts';
import { LIMITS } from '../../shared/limits.ts';

const parse = (text) => parseYaml(text, 'the file');
const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('\n');

const NESTINGS = {
  'square brackets': (depth) => '['.repeat(depth) + ']'.repeat(depth),
  braces: (depth) => '{a: '.repeat(depth) + '}'.repeat(depth),
  dashes: (depth) => `${'- '.repeat(depth)}a`,
  'question marks': (depth) => `${'? '.repeat(depth)}a`,
  indentation: (depth) => lines(depth, (level) => `${' '.repeat(level)}a:`),
  'anchors and tags': (depth) => `a: ${'&a !t ['.repeat(depth)}${']'.repeat(depth)}`,
  aliases: (depth) => `- &n0 a\n${lines(depth, (level) => `- &n${level + 1} [*n${level}]`)}`,
};

it.each(Object.entries(NESTINGS))('reads nesting by %s up to the limit, and refuses more', (_, nested) => {
  expect(() => parse(nested(LIMITS.documentDepth - 5))).not.toThrow();
  for (const depth of [LIMITS.documentDepth + 1, 3000]) expect(() => parse(nested(depth))).toThrow('nested deeper');
});

it('names the fences that a copy from Markdown leaves, and keeps those inside a text', () => {
  expect(() => parse('```yaml\nworkers: [factory]\n```\n')).toThrow('remove the Markdown fences');
  expect(parse('note: |\n  ```\n  a\n  ```\n')).toEqual({ note: '```\na\n```\n' });
});

it('refuses an alias inside its own anchor', () => {
  expect(() => parse('a: &a {b: *a}')).toThrow('nested deeper');
});

it.each([
  ['lists', `- &n0 a\n${lines(12, (level) => `- &n${level + 1} [${`*n${level},`.repeat(9)}]`)}`],
  ['a long text', `- &a ${'a'.repeat(100_000)}\n${lines(1000, () => '- *a')}`],
  ['a long key', `- &a {${'a'.repeat(100_000)}: 1}\n${lines(1000, () => '- *a')}`],
  ['merged keys', `- &a {${lines(1000, (key) => `k${key}: 1,`)}}\n${lines(1000, () => '- <<: *a')}`],
])('refuses aliases that multiply %s', (_, text) => {
  expect(() => parse(text)).toThrow('aliases multiply');
});

it('lets any number of entries share their fields', () => {
  const entries = parse(`- &all {a: 1, b: 2, c: 3}\n${lines(20_000, (c) => `- {<<: *all, c: ${c}}`)}`);
  expect(entries.at(-1)).toEqual({ a: 1, b: 2, c: 19_999 });
});

it.each([
  ['a: !vault b\nc: !!set {d: e}', { a: 'b', c: { d: 'e' } }],
  ['a: [\n1,\n]', { a: [1] }],
  ['{\r\t"a": 1\r}', { a: 1 }],
  ['a: |\r\n  b\r\n  c\r\n', { a: 'b\nc\n' }],
  ['[0b1, 0x1f, 0o17, 017, 2031-04-05, no]', ['0b1', 31, 15, 17, '2031-04-05', 'no']],
])('reads %j', (text, value) => {
  expect(parse(text)).toEqual(value);
});

it('drops a key that is left empty, but not one that lacks its colon or the space after it', () => {
  expect(parse('a:\nb: {c: , "d": null, e: 1}')).toEqual({ b: { e: 1 } });
  expect(parse('{a: 1, b:2, c d, e}')).toEqual({ a: 1, 'b:2': null, 'c d': null, e: null });
  expect(Object.values(parse('a: {{ b }}').a)).toEqual([null]);
});

it('quotes nothing of a file that it refuses', () => {
  for (const text of ['password: *hunter2', 'password: "hunter2', 'password: hunter2: ['])
    expect(() => parse(text)).toThrow(/^(?!.*hunter2).*line \d/s);
});

it('reads back whatever text kubenudge writes', () => {
  const texts = fc.array(fc.oneof(fc.string(), fc.string({ unit: fc.constantFrom(...'01.-+_eExob:<~ \n\té') })));
  fc.assert(
    fc.property(texts, (values) => {
      expect(parse(stringify({ values }, { lineWidth: 0 }))).toEqual({ values });
    }),
    { seed: 1, numRuns: 300 },
  );
});
