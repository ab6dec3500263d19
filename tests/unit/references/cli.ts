/** Writes docs/cli.md from commander's commands and their help. */
import type { Argument, Command, Option } from 'commander';
import { groupBy, upperFirst } from 'es-toolkit';
import { examplesOf, helpOf, paragraphsOf } from '../../../cli/help.ts';
import { SHAPES } from '../../../cli/shapes.ts';
import { blocks, fenced, fillFrame, prose, table } from './markdown.ts';

/** The commands that do something, as opposed to those that only hold others. */
export const leavesOf = (command: Command): Command[] =>
  command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command];

export const nameOf = (command: Command): string =>
  command.parent.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();

/** Help words a flag as a phrase, and the page has sentences. */
const sentence = (text: string) => prose(upperFirst(text).replace(/(?<!\.)$/, '.'));

const linkTo = (command: Command) => `[\`${nameOf(command)}\`](#${nameOf(command).replaceAll(' ', '-')})`;

const namesStack = (option: Option) => option.helpGroupHeading === 'Which stack:';

const termOf = (argument: Argument) => `${argument.name().toUpperCase()}${argument.variadic ? '...' : ''}`;

function flagRow(option: Option): string[] {
  const [, meaning, stated] = option.description.match(/^(.*?)(?: \(default: (.*)\))?$/);
  const value = option.defaultValueDescription ?? option.defaultValue;
  const defaults = [option.envVar, value].filter((each) => each !== undefined).map((each) => `\`${each}\``);
  const choices = option.argChoices?.map((choice) => `\`${choice}\``).join(', ');
  const required = option.envVar ? `It is required unless \`${option.envVar}\` is set.` : 'It is required.';
  const isRequired = option.mandatory && value === undefined;
  return [
    `\`${option.flags.replace(/<(.*)>/, (_, name) => name.toUpperCase())}\``,
    [sentence(meaning), choices && `One of ${choices}.`, isRequired && required].filter(Boolean).join(' '),
    stated ? prose(stated) : defaults.join(', or else '),
  ];
}

function flagsTable(rows: string[][], heading = 'Flag') {
  const columns = rows.some(([, , byDefault]) => byDefault) ? 3 : 2;
  const [headings, ...cells] = [[heading, 'Meaning', 'Default'], ...rows].map((row) => row.slice(0, columns));
  return rows.length > 0 && table(headings, cells);
}

function usageOf(command: Command): string {
  const terms = command.registeredArguments.map((each) => (each.required ? termOf(each) : `[${termOf(each)}]`));
  return ['kubenudge', nameOf(command), ...terms].join(' ');
}

function describeCommand(command: Command, level: number): string {
  const heading = `${'#'.repeat(level)} \`${nameOf(command)}\``;
  const description = sentence(command.description());
  if (command.commands.length > 0)
    return blocks(heading, description, ...command.commands.map((child) => describeCommand(child, level + 1)));

  const help = helpOf(command);
  const { registeredArguments, options } = command;
  const rows = [
    ...registeredArguments.map((argument) => [`\`${termOf(argument)}\``, sentence(argument.description), '']),
    ...options.filter((option) => !namesStack(option) && option.long !== '--json').map(flagRow),
  ];
  return blocks(
    heading,
    `\`${usageOf(command)}\`: ${description}`,
    flagsTable(rows, registeredArguments.length > 0 ? 'Argument or flag' : 'Flag'),
    ...paragraphsOf(help).map(prose),
    fenced('sh', examplesOf(help).join('\n')),
  );
}

export function cliReference(program: Command): string {
  const groups = Object.entries(groupBy(program.commands, (command) => command.helpGroup().replace(/:$/, '')));
  const callers = leavesOf(program).filter((command) => helpOf(command).right);
  const byRight = groupBy(callers, (command) => helpOf(command).right);
  return fillFrame('cli', {
    contents: table(
      ['Purpose', 'Commands'],
      groups.map(([heading, commands]) => [heading, commands.map(linkTo).join(', ')]),
    ),
    stackFlags: flagsTable(callers[0].options.filter(namesStack).map(flagRow)),
    rights: table(
      ['Right', 'Commands'],
      Object.keys(byRight)
        .sort()
        .map((right) => [upperFirst(right), byRight[right].map(linkTo).join(', ')]),
    ),
    commands: blocks(
      ...groups.flatMap(([heading, commands]) => [
        `## ${heading}`,
        ...commands.map((each) => describeCommand(each, 3)),
      ]),
    ),
    shapes: table(
      ['Shape', 'Fields'],
      Object.entries(SHAPES).map(([name, fields]) => [`\`${name}\``, prose(fields)]),
    ),
  });
}
