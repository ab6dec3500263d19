/** What a command tells its users beyond its flags. Both `--help` and docs/cli.md are made from it. */
import type { Command } from 'commander';
import { shapesIn } from './shapes.ts';

/** Write names in backticks, and name a page of the manual by its path, which docs/cli.md turns into a link. */
export interface Help {
  /** Whole commands, without the leading `kubenudge`. */
  readonly examples: readonly string[];
  /** Paragraphs for what the description and the flags leave unsaid. */
  readonly notes?: readonly string[];
  /** Sentences about its exit codes, where the general rules do not make them plain. */
  readonly exit?: string;
  /** What `--json` prints, worded to follow "`--json` prints". It may name the shapes of cli/shapes.ts. */
  readonly json?: string;
  /** The right to the stack that it needs. A command that calls no stack has none. */
  readonly right?: keyof typeof RIGHTS;
}

const RIGHTS = {
  reading: 'The reading right is enough.',
  admin: 'It needs the admin right.',
  'reading for a dry run': 'It needs the admin right, but the reading right is enough for `--dry-run`.',
};

const HELP = new WeakMap<Command, Help>();

export const helpOf = (command: Command): Help | undefined => HELP.get(command);

/** The paragraphs that follow a command's flags. */
export function paragraphsOf({ notes = [], exit, right, json }: Help): string[] {
  const terms = [right && RIGHTS[right], exit].filter(Boolean).join(' ');
  return [...notes, ...(terms ? [terms] : []), ...(json ? [`\`--json\` prints ${json}.`] : [])];
}

export const examplesOf = ({ examples }: Help): string[] => examples.map((example) => `kubenudge ${example}`);

function footOf(command: Command, help: Help): string {
  const shapes = shapesIn(help.json ?? '');
  const pointer = shapes.length > 0 ? [`The fields of ${shapes.join(', ')} are in docs/cli.md#json-shapes.`] : [];
  const wrap = (text: string): string => command.createHelp().boxWrap(text, process.stdout.columns || 80);
  const examples = ['Examples:', ...examplesOf(help)].join('\n  ');
  return `\n${[...[...paragraphsOf(help), ...pointer].map(wrap), examples].join('\n\n')}`;
}

/** After a change to a command or its help, `npx vitest run references -u` writes docs/cli.md again. */
export function withHelp(command: Command, help: Help): Command {
  HELP.set(command, help);
  return command.addHelpText('after', () => footOf(command, help));
}
