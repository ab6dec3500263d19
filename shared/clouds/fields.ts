import { isRecord } from '../json.ts';
import { memoize } from './memo.ts';
import { wordList } from './words.ts';

/**
 * AWS names its calls, their parameters and (through the controllers) Kubernetes kinds after the same nouns. So the
 * name of a field says whether it identifies the subject of a call or a kind, and both sides are read by this file.
 */
export interface Field {
  /** In lower case and singular, since CloudTrail and the controllers each capitalise in their own way. */
  readonly name: string;
  /** What it identifies: `['subnet', 'group']` for `dBSubnetGroupName`. Empty for a bare `name` or `resourceArn`. */
  readonly words: readonly string[];
  /** `words`, joined. */
  readonly stem: string;
  readonly suffix: 'name' | 'id' | 'arn' | undefined;
  readonly value: string;
  /** How many structures hold it, not counting lists and wrappers. */
  readonly depth: number;
}

/** What a call or a kind is about, such as `Nodegroup` for `UpdateNodegroupConfig`. */
export interface Noun {
  readonly text: string;
  readonly letters: string;
  /** `letters` less the words that every API sprinkles in. */
  readonly core: string;
}

const SUFFIX = /(Name|I[Dd]|Identifier|A(?:rn|RN)|U(?:rl|RL))s?(?:Set|List)?$/;

export const FIELD_WORDS = {
  /** Words that APIs add to a noun without changing what it means. */
  filler:
    wordList(`db cache aws v1 v2 v3 v4 config configuration description summary metadata status detail info input set
    list attribute create update new`),
  /** The layers that XML leaves around a list or a value. */
  listLayers: ['item', 'items', 'member', 'members', 'content'],
  /** The endings of structures that hold a whole request or response, such as `ModifyVolumeRequest`. */
  wrapperEndings: ['Request', 'Req', 'Response', 'Result'],
  /** Free-form parts of a call, where anything may look like an identifier. */
  freeForm: wordList(`tag tags tagSet tagList tagSpecification tagSpecifications tagSpecificationSet filter filters
    filterSet environment`),
  /** What CloudTrail writes in place of a value. */
  redactions: ['HIDDEN_DUE_TO_SECURITY_REASONS', '<sensitiveDataRemoved>'],
};

const { filler, listLayers, wrapperEndings, freeForm, redactions } = FIELD_WORDS;

/** The longest that AWS allows an ARN. Nothing longer is an identifier, so no pattern has to scan it. */
export const LONGEST_IDENTIFIER = 2048;

/** Whether a text is one line that is no JSON document, no row of asterisks and no other redaction. */
const couldIdentify = (text: string): boolean =>
  text.length <= LONGEST_IDENTIFIER && /^(?!\*+$)[^\s{["]\P{Cc}*$/u.test(text) && !redactions.includes(text);

const singular = (word: string): string =>
  word.replace(/ies$/, 'y').replace(/(?<=ss|alias|bus)es$|(?<![su]|alia)s$/, '');

const capitalise = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

const wordsOf = (text: string): string[] =>
  (capitalise(text).match(/[A-Z]+s?(?![a-z])\d*|[A-Z]?[a-z]+\d*/g) ?? []).map((word) => singular(word.toLowerCase()));

const coreWordsOf = (text: string): string[] => wordsOf(text).filter((word) => !filler.has(word));

export const nounOf = (text: string): Noun => ({
  text,
  letters: wordsOf(text).join(''),
  core: coreWordsOf(text).join(''),
});

/** What the name of a field says, apart from any value. */
export type Label = Omit<Field, 'value' | 'depth'>;

function readLabel(key: string, holder: string): Label {
  // Some APIs write `username` and `groupname` as one word.
  const parted = key.replace(/^(user|group)name$/i, '$1Name');
  const spelled = capitalise(parted.replace(/[-_ ](\w)/g, (_, letter: string) => letter.toUpperCase()));
  const [ending = '', found = ''] = SUFFIX.exec(spelled) ?? [];
  const said = spelled.slice(0, spelled.length - ending.length);
  const lower = found.toLowerCase();
  const suffix = lower === 'name' ? 'name' : lower.startsWith('id') ? 'id' : lower === 'arn' ? 'arn' : undefined;
  const core = coreWordsOf(said || holder);
  // Filler words are kept if the name has no others, as in `configurationArn`. But a bare `id` inside a structure
  // called `summary` identifies the call's subject, so a holder's filler is dropped unless it is a form of `config`.
  const all = core.length > 0 ? core : wordsOf(said || holder).filter((word) => said || word.startsWith('config'));
  const words = all.join('') === 'resource' ? [] : all;
  const stem = words.join('');
  return { name: (said ? wordsOf(said) : core).join('') + lower, words, stem, suffix };
}

const labelAlone = memoize((key) => readLabel(key, ''));
const labelInHolder = memoize((path) => {
  const dot = path.lastIndexOf('.');
  return readLabel(path.slice(dot + 1), path.slice(0, dot));
});

/** What a key says about its values. A bare `name` or `id` identifies the structure that holds it. */
export function labelOf(key: string, holder = ''): Label {
  const label = labelAlone(key);
  return label.stem === '' && holder !== '' ? labelInHolder(`${holder}.${key}`) : label;
}

const LONGEST_KEY = 100;

const roleOf = memoize((key) => {
  if (freeForm.has(key)) return 'free-form';
  if (listLayers.includes(key)) return 'list-layer';
  return key === '' || wrapperEndings.some((ending) => key.endsWith(ending)) ? 'wrapper' : 'field';
});

function collect(fields: Field[], deepest: number, at: unknown, key = '', holder = '', depth = 0): void {
  if (typeof at === 'string') {
    if (key === '' || !couldIdentify(at)) return;
    const { name, words, stem, suffix } = labelOf(key, holder);
    fields.push({ name, words, stem, suffix, value: at, depth });
  } else if (Array.isArray(at)) {
    for (const item of at) collect(fields, deepest, item, key, holder, depth);
  } else if (isRecord(at)) {
    const wraps = roleOf(key) === 'wrapper';
    for (const inner in at) {
      const role = inner.length > LONGEST_KEY ? 'free-form' : roleOf(inner);
      if (role === 'free-form') continue;
      if (role === 'list-layer') collect(fields, deepest, at[inner], key, holder, depth);
      else if (wraps) collect(fields, deepest, at[inner], inner, '', depth);
      else if (depth < deepest) collect(fields, deepest, at[inner], inner, key, depth + 1);
    }
  }
}

/** Every text in `value` that could be an identifier, down to `deepest` structures. */
export function fieldsOf(value: unknown, deepest: number): Field[] {
  const fields: Field[] = [];
  collect(fields, deepest, value);
  return fields;
}
