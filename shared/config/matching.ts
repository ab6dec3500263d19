import { compile, isRegistered } from '@jmespath-community/jmespath';
import * as z from 'zod/mini';
import { messageOf } from '../errors.ts';
import { described, listOf, section, text } from '../fields.ts';
import { textAt } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { account } from './clouds.ts';

/** One text or a list of them, as a list. */
const oneOrMore = (item: z.ZodMiniString<string>) =>
  z.pipe(
    z.union([item, z.array(item).check(z.minLength(1))], 'expected a text or a list of them'),
    z.transform((value) => [value].flat()),
  );

/** What parses, yet could only fail on every event: an unknown function, or a name with a hyphen read as a subtraction. */
function flawIn(node: unknown): string | undefined {
  if (typeof node !== 'object' || node === null || textAt(node, 'type') === 'Literal') return undefined;
  const name = textAt(node, 'name') ?? '';
  if (textAt(node, 'type') === 'Function' && !isRegistered(name)) return `there is no function ${name}()`;
  const subtractsField = textAt(node, 'operator') === 'Minus' && textAt(node, 'right.type') !== 'Literal';
  if (subtractsField) return 'quote a name that has a hyphen, as in detail."instance-id"';
  return Object.values(node).map(flawIn).find(Boolean);
}

function problemIn(expression: string): string | undefined {
  try {
    return flawIn(compile(expression));
  } catch (error) {
    return messageOf(error);
  }
}

const jmesPath = text.check(({ value, issues }) => {
  const problem = problemIn(value);
  if (problem) issues.push({ code: 'custom', input: value, message: `expected a JMESPath expression: ${problem}` });
});

/** AWS's own sources are all in lower case. */
const source = text.check(z.overwrite((value) => (/^aws\./i.test(value) ? value.toLowerCase() : value)));

const template = text.check(
  z.regex(/^([^{}]|\{[^{}]+\})+$/, 'expected a name with fields in braces, such as role/{spec.roleName}'),
);

const service = described(
  'The AWS service that bare names belong to.',
  z.optional(text.check(z.regex(/^[\w-]+$/, 'expected a service such as sqs'))),
);

/** A CloudTrail call is one word from an AWS source. Any other name is a detail-type. */
export const isCallName = (source: string, name: string): boolean => source.startsWith('aws.') && /^[\w*]+$/.test(name);

const eventRule = z
  .strictObject({
    source: described('The source of the event in EventBridge, such as aws.ec2.', source),
    name: described('CloudTrail calls, where * matches anything, or exact detail-types.', oneOrMore(text)),
    ids: described('JMESPath from the EventBridge event to ARNs, ARM ids, keys or bare names.', jmesPath),
    service,
    only: described('Whether these ids replace those that a call is found to name.', z.optional(z.boolean())),
    urgent: described('Whether the nudge skips the gap.', z.optional(z.boolean())),
  })
  .check(
    z.refine(({ source, name }) => name.every((one) => isCallName(source, one) || !one.includes('*')), {
      path: ['name'],
      message: 'only the name of a CloudTrail call may hold *',
    }),
  );

const kindRule = z.strictObject({
  kind: described('Kind and API group, as Kind.group; * matches anything.', oneOrMore(text)),
  ids: described(
    'Templates, such as {status.arn}, that give ARNs, ARM ids, keys or bare names.',
    z.optional(oneOrMore(template)),
  ),
  service,
  only: described('Whether these ids replace those that an object is found to have.', z.optional(z.boolean())),
  reviewed: described(
    'Whether you vouch that an event reports every change to these kinds, so that they can be covered.',
    z.optional(z.boolean()),
  ),
});

export type EventRule = z.infer<typeof eventRule>;
export type KindRule = z.infer<typeof kindRule>;

/** Kubernetes' names are in lower case, and hold none of `:`, `/` and `*`. */
const providerConfigKey = text.check(z.toLowerCase(), z.regex(/^([a-z0-9-]+:)?(([a-z0-9-]+|\*)\/)?[a-z0-9.-]+$/));

const providerConfigs = z.record(providerConfigKey, account, {
  error: ({ code }) =>
    code === 'invalid_key' ? 'expected [CLUSTER:][NAMESPACE/]NAME, where only NAMESPACE may be *' : undefined,
});

/** The settings that decide which events wake which objects. */
export const matchingSettings = {
  accounts: described(
    'The accounts and subscriptions that this stack serves. Empty means all.',
    listOf(account).check(z.maxLength(LIMITS.accounts)),
  ),
  exclude: section({
    principals: described('Callers whose changes wake nothing; * matches anything.', listOf(text)),
    accounts: described('Accounts and subscriptions whose events and objects are left alone.', listOf(account)),
    kinds: described('Kinds that are never nudged, as Kind.group; * matches anything.', listOf(text)),
    namespaces: described('Namespaces whose objects are never nudged; * matches anything.', listOf(text)),
  }),
  events: described('Event rules, besides the built-in ones.', listOf(eventRule)),
  kinds: described(
    'Kind rules, besides the built-in ones. An entry with only a kind lists it for the kubenudge.io/watch annotation.',
    listOf(kindRule),
  ),
  providerConfigs: described(
    'The account of each Crossplane ProviderConfig that names no role, by [CLUSTER:][NAMESPACE/]NAME.',
    z._default(providerConfigs, {}),
  ),
};
