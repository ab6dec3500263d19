import { eventRules } from '../../../../shared/clouds/aws/rules.ts';
import {
  SERVICE_ALIASES,
  SERVICES,
  serviceName,
  serviceOfSource,
} from '../../../../shared/clouds/aws/services/index.ts';
import { isSubscribed, ROUTINE_CALLS } from '../../../../shared/clouds/aws/sources.ts';
import type { Config } from '../../../../shared/config/schema.ts';
import { InputError } from '../../../../shared/errors.ts';
import { HYPHENATED_SERVICES } from './hyphenated.ts';

const SPELLINGS = [...SERVICE_ALIASES.keys(), ...Object.keys(ROUTINE_CALLS), ...HYPHENATED_SERVICES];

/** These report on the resources of other services, so no route names them. */
const REPORTERS = ['config', 'health', 'tag'];

/** The shortest `include` that loses no event for these services' routes. A reporter that is left out stays out. */
export function servicesToInclude(config: Config, inUse: readonly string[]): string[] {
  const reporters = [...REPORTERS, ...config.events.map(({ source }) => serviceOfSource(source))];
  return [...new Set([...inUse, ...reporters.filter((name) => isSubscribed(config, name))])].sort();
}

/** Every `eventSource` that a service may have, such as `monitoring` for CloudWatch. A spare one does no harm. */
export function eventSourcesOf(name: string): string[] {
  const service = serviceName(name);
  const labels = [name, service, ...SPELLINGS.filter((spelling) => serviceName(spelling) === service)];
  return [...new Set(labels)].map((label) => `${label}.amazonaws.com`);
}

/** Listed services that the matcher has no facts about. Each may be real, or a slip that subscribes to nothing. */
export function unfamiliarServices(config: Config): string[] {
  const { include, exclude } = config.subscriptions.services;
  const known = [...Object.keys(SERVICES), ...SPELLINGS, ...eventRules(config).map(({ source }) => source)];
  const services = new Set(known.map(serviceOfSource));
  return [...include, ...exclude].filter((name) => !services.has(serviceName(name)));
}

export function refuseUnclearServices({ subscriptions: { services } }: Config): void {
  if (services.include.length > 0 && services.exclude.length > 0)
    throw new InputError('subscriptions.services: give include or exclude, not both');
  // Leaving out `docdb` would silently leave out all of RDS with it.
  const part = services.exclude.find((name) => serviceName(name) !== name.replaceAll('-', ''));
  if (part)
    throw new InputError(
      `subscriptions.services.exclude: ${part} counts as ${serviceName(part)}, which can only be left out whole and by that name`,
    );
}

/** The service of an event, by the `service:name` that `route` logs as its action. */
export const serviceOfAction = (action: string): string => serviceOfSource(action.split(':')[0] ?? '');
