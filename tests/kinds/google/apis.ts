/** What Google publishes of its APIs: their paths and methods, and the names that audit logs give those methods. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { memoize, upperFirst } from 'es-toolkit';

export interface Method {
  /** Such as `compute.instances.setLabels`. */
  readonly id: string;
  readonly verb: string;
  /** The path of the resource or collection that it is called on, with `{}` for each name. */
  readonly path: string;
  readonly isWrite: boolean;
}

const methodsIn = (node) => [
  ...Object.values(node.methods ?? {}),
  ...Object.values(node.resources ?? {}).flatMap(methodsIn),
];

/** A path less its version, and less the custom verb that follows a colon or, in the older APIs, a slash. */
function methodOf({ id, httpMethod, flatPath, path }): Method {
  const verb = id.split('.').at(-1);
  const plain = (flatPath ?? path)
    .replace(/\{[^}]*\}/g, '{}')
    .replace(/^(v\d\w*)\/\{\}\/\{\}(?=\/)/, '$1/projects/{}')
    .replace(/^(apis\/[\w.]+\/|[a-z]+\/)?v\d\w*\/(admin\/)?/, '')
    .replace(new RegExp(`:\\w+$|/${verb}$|(?<=^b/.*)/iam$`), '');
  return { id, verb, path: plain, isWrite: httpMethod !== 'GET' };
}

/** The methods of every version of an API, from a folder of discovery documents. */
export const createApis = (folder: string) =>
  memoize((api: string): Method[] =>
    readdirSync(folder)
      .filter((file) => file.startsWith(`${api}.`) && !file.includes('alpha'))
      .flatMap((file) => methodsIn(JSON.parse(readFileSync(join(folder, file), 'utf8'))))
      .map(methodOf),
  );

const RPC_VERBS = { insert: 'Insert', patch: 'Update', delete: 'Delete' };

/** Finds a method in the catalogue of audit logs. One that is not there gets the name that Google's style would give it. */
export function createCatalogue(file: string) {
  const { services } = JSON.parse(readFileSync(file, 'utf8'));
  return (serviceName: string, { id, verb }: Method): { name: string; isListed: boolean } => {
    const names = services.find((one) => one.serviceName === serviceName)?.methods.map((one) => one.methodName) ?? [];
    const collection = id.split('.').at(-2);
    const noun = upperFirst(collection.replace(/ies$/, 'y').replace(/s$/, ''));
    const rpc = RPC_VERBS[verb] ?? upperFirst(verb);
    const isStandard = /^(create|delete|insert|patch|update)$/.test(verb);
    const isRestStyle = /^(compute|dns|sql|storage)\./.test(id);
    const spellings = [
      `${collection}\\.${verb}`,
      `${rpc}\\w*${noun}`,
      ...(isStandard || isRestStyle ? [] : [`${rpc}\\w*`]),
      ...(verb === 'setIamPolicy' ? ['setIamPermissions'] : []),
    ];
    const [name] = spellings.flatMap((end) => names.filter((one) => new RegExp(`(^|\\.)${end}$`, 'i').test(one)));
    const styled = isRestStyle ? id : `${rpc}${isStandard ? noun : ''}`;
    return { name: name ?? styled, isListed: name !== undefined };
  };
}
