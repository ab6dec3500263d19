import { Option } from 'commander';
import { parseYamlDocuments } from '../../shared/config/yaml.ts';
import { InputError, parseInput } from '../../shared/errors.ts';
import { parseJson, textAt, valueAt } from '../../shared/json.ts';
import { LIMITS } from '../../shared/limits.ts';
import { type KubeObject, kubeObject } from '../../shared/model/target.ts';
import { warn } from '../output.ts';
import { withoutChatter } from './chatter.ts';
import { jsonDocuments } from './documents.ts';
import { linesOf } from './lines.ts';
import { mistakenForObjects } from './mistakes.ts';
import { nestingOf } from './nesting.ts';
import { filesInFolder, nameOf, readText } from './text.ts';

/** The files of a folder that are read, as by `kubectl apply -R`. */
const MANIFEST = /\.(ya?ml|json)(\.gz)?$/i;

export const objectsOption = (): Option =>
  new Option(
    '--objects <file>',
    'saved objects, as `kubectl get -o yaml|json` prints them, or a folder of them; may be repeated',
  ).argParser((file, earlier: readonly string[] = []) => [...earlier, file]);

/** The objects in files or folders, as kubectl or Helm prints them: one, a List, or several documents. */
export async function* readObjects(paths: readonly string[]): AsyncGenerator<KubeObject> {
  for (const path of paths) {
    const files = (await filesInFolder(path))?.filter((file) => MANIFEST.test(file)) ?? [path];
    for (const file of files) yield* objectsIn(await readText(file), nameOf(file));
  }
}

async function* objectsIn(saved: string, origin: string): AsyncGenerator<KubeObject> {
  const { text, failure } = withoutChatter(saved);
  if (failure && text.trim() === '') throw new InputError(`${origin} holds only ${failure}`);
  if (failure) warn(`${origin} may lack objects, since it holds ${failure}`);
  try {
    // Twice, because `jq -s` makes an array of Lists.
    const entries = (await parseDocuments(text, origin)).flatMap(entriesOf).flatMap(entriesOf);
    for (const [index, entry] of entries.entries())
      yield parseInput(kubeObject, entry, `object ${index + 1} of ${origin}`);
  } catch (cause) {
    const advice = cause instanceof InputError && mistakenForObjects(text);
    throw advice ? new InputError(`${origin} is not a file of objects: ${advice}`, { cause }) : cause;
  }
}

/** JSON is YAML too, but parses far faster as itself, and `jq '.items[]'` leaves no `---` between documents. */
async function parseDocuments(text: string, origin: string): Promise<unknown[]> {
  const mayBeJson = /^\s*[{[]/.test(text) && nestingOf(text).deepest <= LIMITS.documentDepth;
  return (mayBeJson && (await jsonValues(text, origin))) || parseYamlDocuments(separated(text), origin);
}

/** Undefined unless all of the text is JSON. */
async function jsonValues(text: string, origin: string): Promise<unknown[] | undefined> {
  const whole = parseJson(text);
  if (whole !== undefined) return [whole];
  const values: unknown[] = [];
  for await (const document of jsonDocuments(linesOf([text], origin))) {
    if ('fault' in document) return undefined;
    values.push(document.value);
  }
  return values;
}

/** `kubectl get -o yaml >> FILE` leaves no `---` between its outputs, but starts each with `apiVersion`. */
const separated = (yaml: string): string =>
  yaml
    .split(/^(?=---)/m)
    .map((document) => {
      const [before = '', first = '', ...appended] = document.split(/(?<=^|\n)\ufeff?apiVersion:/);
      if (appended.length === 0 || /^\w/m.test(before)) return document;
      return before + [first, ...appended].map((rest) => `apiVersion:${rest}`).join('---\n');
    })
    .join('');

function entriesOf(document: unknown): readonly unknown[] {
  if (document === null) return [];
  if (Array.isArray(document)) return document;
  const items = valueAt(document, 'items');
  if (Array.isArray(items)) return items;
  return textAt(document, 'kind') === 'List' && !items ? [] : [document];
}
