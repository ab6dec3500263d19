import { distinctKeys, type Scope, type ScopedKey } from '../../model/key.ts';
import { isGeneratedId, parseArn } from './arn.ts';
import { awsKey, keysOfArn, placeOf, typedNames } from './keys.ts';
import { serviceName } from './services/index.ts';

/** The services that own an id's prefix. EC2 owns too many to list, so it is the default. */
const ID_PREFIXES: readonly (readonly [RegExp, readonly string[]])[] = [
  [/^fs-/, ['elasticfilesystem', 'fsx']],
  [/^fs(mt|ap)-/, ['elasticfilesystem']],
  [/^(rslvr|rqlca?)-/, ['route53resolver']],
  [/^(mw|pb)-/, ['ssm']],
  [/^mrk-/, ['kms']],
  [/^s-/, ['transfer']],
  [/^(sn|snva|snsa|svc|tg)-/, ['vpclattice']],
  [/^[a-z]+(-[a-z]+)*-[0-9a-f]+$/, ['ec2']],
];

/** The keys of a text that says by itself what it names: a key, an ARN or a queue URL. */
export function keysOfReference(text: string, around: Scope = {}): ScopedKey[] | undefined {
  const arn = parseArn(text);
  if (arn) return keysOfArn(arn, around);
  const [, service, name] = /^aws:([\w-]+):(.+)$/i.exec(text) ?? [];
  return service && name ? [awsKey(name, { ...around, service: serviceName(service) })] : undefined;
}

/**
 * Some calls give a resource's ARN and others only a part of it. For a type that is not listed, these are the likely
 * parts: the last one, and either the name that goes with a generated id or the last part together with its parent.
 */
function keysOfParts(text: string): ScopedKey[] {
  const arn = parseArn(text);
  if (arn === undefined || arn.account === 'aws' || typedNames(arn).length > 0) return [];
  const [type, parent, ...rest] = arn.resource.split(/[/:]/).filter(Boolean);
  const last = rest.at(-1);
  if (last === undefined || parent === undefined || type === undefined) return [];
  const named = rest.length === 1 && arn.service !== 'sns' ? parent : last;
  const names = isGeneratedId(last) ? [last, named] : [`${parent}/${last}`, last];
  return names.map((name) => awsKey(name, placeOf(arn)));
}

/** The keys that a resource may have, given as people have it. A bare name has none. */
export function keysForName(text: string): ScopedKey[] {
  const keys = keysOfReference(text);
  if (keys) return distinctKeys([...keys, ...keysOfParts(text)]);
  if (/^\/hostedzone\/\w+$/i.test(text)) return [awsKey(text, { service: 'route53' })];
  const id = text.toLowerCase();
  // People also type shortened ids such as `i-0abc`, but a name such as `web-1` is no id.
  if (!isGeneratedId(id) && !/^(i|vol|sg|vpc|subnet)-[0-9a-f]{4,}$/.test(id)) return [];
  const [, services = []] = ID_PREFIXES.find(([prefix]) => prefix.test(id)) ?? [];
  return services.map((service) => awsKey(id, { service }));
}
