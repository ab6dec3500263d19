import { compile, isRegistered } from '@jmespath-community/jmespath';
import * as z from 'zod/mini';
import { messageOf } from '../errors.ts';
import { listOf, section, text } from '../fields.ts';
import { textAt } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { account } from './clouds.ts';

/** One text or a list of them, as a list. */
const oneOrMore = (item: z.ZodMiniString<string>) =>
  z.pipe(
    z.union([item, z.array(item).check(z.minLength(1))], 'expected a text or a list of them'),
    z.transform((value) => [value].flat()),
  );

/** Finds two mistakes that parse but would fail on every event: an unknown function, and a hyphen that reads as a minus. */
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

const service = z.optional(text.check(z.regex(/^[\w-]+$/, 'expected a service such as sqs')));

/** A CloudTrail call is one word from an AWS source. Any other name is a detail-type. */
export const isCallName = (source: string, name: string): boolean => source.startsWith('aws.') && /^[\w*]+$/.test(name);

const eventRule = z
  .strictObject({
    source,
    name: oneOrMore(text),
    ids: jmesPath,
    service,
    only: z.optional(z.boolean()),
    urgent: z.optional(z.boolean()),
  })
  .check(
    z.refine(({ source, name }) => name.every((one) => isCallName(source, one) || !one.includes('*')), {
      path: ['name'],
      message: 'only the name of a CloudTrail call may hold *',
    }),
  );

const kindRule = z.strictObject({
  kind: oneOrMore(text),
  ids: z.optional(oneOrMore(template)),
  service,
  only: z.optional(z.boolean()),
  reviewed: z.optional(z.boolean()),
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
  accounts: listOf(account).check(z.maxLength(LIMITS.accounts)),
  exclude: section({
    principals: listOf(text),
    accounts: listOf(account),
    kinds: listOf(text),
    namespaces: listOf(text),
  }),
  events: listOf(eventRule),
  kinds: listOf(kindRule),
  providerConfigs: z._default(providerConfigs, {}),
};
