import { expect, it } from 'vitest';
import { abridge, someOf } from '../../shared/abridge.ts';

it.each([
  [[], [], ''],
  [['a', 'b'], ['a', 'b'], 'a, b'],
  [['a', 'b', 'c', 'd', 'e'], ['a', 'b', 'and 3 more'], 'a, b and 3 more'],
])('a list of %j that is cut to two says how many it leaves out', (all, lines, line) => {
  expect(abridge(all, 2)).toEqual(lines);
  expect(someOf(all, 2)).toBe(line);
});
