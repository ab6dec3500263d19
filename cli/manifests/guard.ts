import * as z from 'zod/mini';
import { serviceAccount } from '../../infra/cluster/access.ts';
import { guardManifests } from '../../infra/cluster/guard.ts';
import { type Manifest, manifest } from '../../infra/cluster/subject.ts';
import { InputError, parseInput } from '../../shared/errors.ts';
import { text } from '../../shared/fields.ts';
import { LEASE } from '../../shared/model/lease.ts';
import { codeOf } from '../stack/code.ts';
import { type Identity, type IdentityOptions, printable } from './identity.ts';

export interface GuardOptions extends IdentityOptions {
  readonly managePolls?: boolean;
  readonly guardImage?: string;
}

/** What `--manage-polls` adds. Beside a worker, `--image` is the worker's alone, so that a bad image cannot stop both. */
export async function guardOf(
  options: GuardOptions,
  { subject, manifests }: Identity,
  groups: readonly string[],
  settings: unknown,
): Promise<Manifest[]> {
  const given = options.guardImage ?? (options.worker === undefined ? options.image : undefined);
  const flag = options.guardImage === undefined ? '--image' : '--guard-image';
  if (!options.managePolls) {
    if (given !== undefined) throw new InputError(`${flag} names the guard's image here, so it needs --manage-polls`);
    return [];
  }
  const image = parseInput(z.optional(text.check(printable)), given, flag);
  const { namespace } = subject.kind === 'ServiceAccount' ? subject : serviceAccount();
  // A stack looks for the Lease in one place, whichever namespace the pods run in.
  const hasNamespace =
    manifests.some(({ kind }) => kind === 'Namespace') || (options.namespace && namespace === LEASE.namespace);
  return [
    ...(hasNamespace ? [] : [manifest('v1', 'Namespace', { name: LEASE.namespace })]),
    ...guardManifests({ stack: subject, namespace, groups, image, settings, bundle: await codeOf('guard') }),
  ];
}
