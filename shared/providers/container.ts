/** What a container's program is started with, as far as its spec shows. ConfigMaps and Secrets are never read. */
import { textAt, valueAt } from '../json.ts';

/** Far more than a flag's value needs. Variables that refer to each other could otherwise grow without end. */
const LONGEST_VALUE = 1000;

export const listAt = (value: unknown, path: string): unknown[] => [valueAt(value, path) ?? []].flat();

/** The value of each variable in `env`. That of one with a `valueFrom` is undefined. */
type Variables = ReadonlyMap<string, string | undefined>;

export interface Invocation {
  /** The words of its `command` and `args`. A `$(NAME)` whose value is unknown stays as it is. */
  readonly words: readonly string[];
  readonly variables: Variables;
  /** For each source in `envFrom`, what the names of its variables begin with. */
  readonly unreadPrefixes: readonly string[];
}

const expand = (text: string, variables: Variables): string =>
  text.replace(/\$\$|\$\(([^()]+)\)/g, (reference, name: string) => variables.get(name) ?? reference);

export function invocationOf(container: unknown): Invocation {
  const variables = new Map<string, string | undefined>();
  for (const entry of listAt(container, 'env')) {
    const value = expand(String(valueAt(entry, 'value') ?? ''), variables).slice(0, LONGEST_VALUE);
    variables.set(textAt(entry, 'name') ?? '', valueAt(entry, 'valueFrom') ? undefined : value);
  }
  // Splitting at spaces also finds the flags in the script of a shell that starts the program.
  const words = [...listAt(container, 'command'), ...listAt(container, 'args')].flatMap((argument) =>
    expand(String(argument), variables).replace(/["']/g, '').trim().split(/\s+/),
  );
  const unreadPrefixes = listAt(container, 'envFrom').map((source) => textAt(source, 'prefix') ?? '');
  return { words, variables, unreadPrefixes };
}

/** The values of a flag, whether it is written `--name=value` or `--name value`. */
export const flagValues = ({ words }: Invocation, flag: string): string[] =>
  words.flatMap((word, at) => {
    if (word === flag) return words[at + 1] ?? '';
    return word.startsWith(`${flag}=`) ? word.slice(flag.length + 1) : [];
  });

/** The clause that says that a flag or variable holds no interval. The value is cut, since the clause is stored. */
export const notAnInterval = (where: string, text: string): string =>
  `its ${where} is ${JSON.stringify(text.slice(0, 60))}, which could not be read as an interval`;
