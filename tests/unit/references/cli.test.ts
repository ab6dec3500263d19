import { expect, test } from 'vitest';
import { helpOf } from '../../../cli/help.ts';
import { createProgram } from '../../../cli/program.ts';
import { SHAPES, shapesIn } from '../../../cli/shapes.ts';
import { cliReference, leavesOf, nameOf } from './cli.ts';

const program = await createProgram([]);
const commands = leavesOf(program);

test('docs/cli.md is what the commands say of themselves', async () => {
  await expect(cliReference(program)).toMatchFileSnapshot('../../../docs/cli.md');
});

test('every command that takes --json says what it prints, and only the worker takes none', () => {
  const without = (has) => commands.filter((command) => !has(command)).map(nameOf);
  expect(without((command) => helpOf(command).json)).toEqual(['worker']);
  expect(without(({ options }) => options.some(({ long }) => long === '--json'))).toEqual(['worker']);
});

test("every example names its command, and only that command's flags", () => {
  for (const command of commands) {
    const flags = command.options.flatMap(({ short, long }) => [short, long]);
    for (const example of helpOf(command).examples) {
      expect(example).toMatch(new RegExp(`^${nameOf(command)}\\b`));
      expect(flags, example).toEqual(expect.arrayContaining(example.match(/(?<= )--?[a-z][\w-]*/g) ?? []));
    }
  }
});

test('every shape is printed by some command', () => {
  const texts = [...commands.map((command) => helpOf(command).json), ...Object.values(SHAPES)];
  expect(shapesIn(texts.join(' '))).toEqual(Object.keys(SHAPES));
});

test("--help ends with the command's notes, exit codes, JSON and examples", () => {
  let text = '';
  const get = commands.find((command) => nameOf(command) === 'routes get');
  get.configureOutput({ writeOut: (more) => (text += more) }).outputHelp();
  expect(text.replace(/\s+/g, ' ')).toMatch(/exits with 1\. `--json` prints `Route\[\]`\..*json-shapes.*Examples: /);
});
