/** Which contexts of a kubeconfig to read, and what the cluster of each is called. No I/O. */
import { createHash } from 'node:crypto';
import { uniq } from 'es-toolkit';
import { someOf } from '../../../shared/abridge.ts';
import { groupBy } from '../../../shared/collections.ts';
import { InputError, parseInput } from '../../../shared/errors.ts';
import { clusterName } from '../../../shared/fields.ts';

const CONTEXTS_SHOWN = 20;

export interface ContextOptions {
  readonly context?: readonly string[];
  readonly allContexts?: boolean;
  readonly cluster?: readonly GivenName[];
}

/** A value of `--cluster`. */
export interface GivenName {
  readonly name: string;
  /** It may be left out where only one context is read. */
  readonly context?: string;
}

export interface NamedContext {
  readonly context: string;
  /** What the cluster is, or is to be, registered as. */
  readonly name: string;
  /** Whether `--cluster` gave that name. Otherwise it is made from the context's. */
  readonly isNameGiven: boolean;
}

/** Reads `NAME` or `NAME=CONTEXT`. */
export function parseGivenName(text: string): GivenName {
  const [name, ...rest] = text.split('=');
  return { name: parseInput(clusterName, name, '--cluster'), context: rest.length > 0 ? rest.join('=') : undefined };
}

export const givenNameOf = (context: string | undefined, given: readonly GivenName[] = []): string | undefined =>
  given.findLast((each) => (each.context ?? context) === context)?.name;

/** What `aws eks update-kubeconfig`, eksctl and gcloud put around a cluster's name. */
const AFFIXES = /^arn:.*:cluster\/|^.*@(?=.*\.eksctl\.io$)|\.[^.]+\.eksctl\.io$|^gke_[^_]+_[^_]+_/g;

/** It leaves room for a suffix in the 40 characters of a cluster's name. */
const shortNameOf = (context: string): string =>
  context
    .replace(AFFIXES, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 33)
    .replace(/^-|-$/g, '') || 'cluster';

/**
 * Two clusters must never get one name, since connecting the second would replace the first. All of the kubeconfig's
 * contexts are compared, so that a name does not depend on which of them are read.
 */
function createNamer(all: readonly string[], given: readonly GivenName[]): (context: string) => NamedContext {
  const namesakes = groupBy(all, shortNameOf);
  return (context) => {
    const givenName = givenNameOf(context, given);
    if (givenName) return { context, name: givenName, isNameGiven: true };
    const isValid = clusterName.safeParse(context).data === context;
    const name = isValid ? context : shortNameOf(context);
    const isTaken = given.some((each) => each.name === name) || (!isValid && namesakes.get(name)?.length !== 1);
    const suffix = createHash('sha256').update(context).digest('hex').slice(0, 6);
    return { context, name: isTaken ? `${shortNameOf(context)}-${suffix}` : name, isNameGiven: false };
  };
}

/** The contexts that the flags ask for, each once. A mistyped name is refused before any cluster is called. */
export function chooseContexts(
  { names, current }: { readonly names: readonly string[]; readonly current: string | undefined },
  { context: typed, allContexts, cluster: given = [] }: ContextOptions,
): [NamedContext, ...NamedContext[]] {
  const refuse = (lack: string): InputError =>
    new InputError(`the kubeconfig has no ${lack}; its contexts are: ${someOf(names, CONTEXTS_SHOWN) || 'none'}`);
  const chosen = uniq(allContexts ? names : (typed ?? (current ? [current] : [])));
  const unknown = [...chosen, ...given.flatMap(({ context }) => context ?? [])].find((name) => !names.includes(name));
  if (unknown !== undefined) throw refuse(`context "${unknown}"`);
  if (chosen.length > 1 && given.some(({ context }) => context === undefined))
    throw new InputError('with several contexts, say which one each name is for, as in --cluster NAME=CONTEXT');
  const twice = given.find((one) => given.some(({ name, context }) => name === one.name && context !== one.context));
  if (twice) throw new InputError(`--cluster gives the name ${twice.name} to more than one context`);

  const [first, ...others] = chosen.map(createNamer(names, given));
  if (!first) throw refuse(allContexts ? 'context' : 'current-context');
  return [first, ...others];
}
