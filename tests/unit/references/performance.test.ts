import { readFileSync } from 'node:fs';
import { range } from 'es-toolkit';
import { expect, test } from 'vitest';
import { packageFile } from '../../../cli/stack/files.ts';
import { fillIn, PAGES, RESULTS_FILE } from '../../bench/report/page.ts';
import { spreadOf } from '../../bench/rig/measure.ts';

const read = (file: string) => readFileSync(packageFile(file), 'utf8');
const results = JSON.parse(read(RESULTS_FILE));
const marked = (name: string) => `<!-- bench:${name} -->stale<!-- /bench -->`;

test.each(PAGES)("%s has the benchmark's stored figures", async (page) => {
  await expect(fillIn(read(page), results)).toMatchFileSnapshot(packageFile(page));
});

test('a figure whose row has not been measured says so, and one that does not exist is refused', () => {
  expect(fillIn(marked('cost-idle'), {})).toContain('(not measured)');
  expect(fillIn(marked('drain'), {})).toContain('not been measured');
  expect(() => fillIn(marked('cost-idel'), results)).toThrow('cost-idel');
});

test("a missed target moves to the users' page", () => {
  const slow = structuredClone(results);
  slow.withdrawal.figures.ms = 61_000;
  const blocksWithLine = (stored) =>
    ['summary', 'further'].filter((name) => fillIn(marked(name), stored).includes('The start of standing in'));
  expect(blocksWithLine({ withdrawal: results.withdrawal })).toEqual(['further']);
  expect(blocksWithLine(slow)).toEqual(['summary']);
});

test("a median's interval has the ranks that the binomial distribution gives", () => {
  expect(spreadOf(range(100, 0, -1))).toEqual({ p50: 50, quartiles: [25, 75], interval: [41, 60] });
  expect(spreadOf([3, 1, 2]).interval).toEqual([1, 3]);
});
