// Finds, merges and checks kubeconfigs by client-go's rules. Like kubectl, it checks only the context that is used.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve, sep } from 'node:path';
import * as z from 'zod/mini';
import { parseYamlDocuments } from '../config/yaml.ts';
import { InputError, messageOf, parseInput } from '../errors.ts';
import { listOf, longList } from '../fields.ts';
import { isRecord } from '../json.ts';
import { LIMITS } from '../limits.ts';

/** A name or an argument that looks like a number is still text. */
const text = z.pipe(z.union([z.string(), z.number(), z.boolean()]), z.transform(String));
const optionalText = z._default(text, '');
/** kubectl reads YAML 1.1, where `yes` and `no` are booleans. */
const flag = z._default(z.union([z.boolean(), z.stringbool()]), false);

const entries = z._default(longList(z.looseObject({ name: optionalText }), 'expected a list'), []);
const fileSchema = z.object({ 'current-context': optionalText, clusters: entries, users: entries, contexts: entries });

const contextSchema = z.object({ cluster: optionalText, user: optionalText });

const clusterSchema = z.object({
  server: optionalText,
  'tls-server-name': optionalText,
  'insecure-skip-tls-verify': flag,
  'certificate-authority': optionalText,
  'certificate-authority-data': optionalText,
  'proxy-url': optionalText,
  extensions: listOf(z.object({ name: optionalText, extension: z.optional(z.unknown()) })),
});

const execSchema = z.object({
  apiVersion: z._default(text, 'client.authentication.k8s.io/v1beta1'),
  command: z.string().check(z.minLength(1)),
  args: listOf(text),
  env: listOf(z.object({ name: text, value: optionalText })),
  installHint: optionalText,
  provideClusterInfo: flag,
  interactiveMode: z._default(z.enum(['', 'Never', 'IfAvailable', 'Always']), ''),
});

const userSchema = z.object({
  token: optionalText,
  tokenFile: optionalText,
  username: optionalText,
  password: optionalText,
  'client-certificate': optionalText,
  'client-certificate-data': optionalText,
  'client-key': optionalText,
  'client-key-data': optionalText,
  as: optionalText,
  'as-uid': optionalText,
  'as-groups': listOf(text),
  'as-user-extra': z._default(z.record(z.string(), z.array(text)), {}),
  exec: z.optional(execSchema),
  'auth-provider': z.optional(z.object({ name: z.string(), config: z.optional(z.unknown()) })),
});

export type ClusterEntry = z.infer<typeof clusterSchema>;
export type UserEntry = z.infer<typeof userSchema>;
export type ExecEntry = z.infer<typeof execSchema>;

/** A context's cluster and user, with every path made absolute. */
export interface Context {
  readonly cluster: ClusterEntry;
  readonly user: UserEntry;
}

/** The files of a kubeconfig, in the order in which they win. */
export type Kubeconfig = readonly (z.infer<typeof fileSchema> & { readonly folder: string })[];

/** A pipe, as in `--kubeconfig <(kind get kubeconfig)`, can be read only once. */
const pipes = new Map<string, string>();

function readFile(file: string): Kubeconfig[number] {
  try {
    const stats = statSync(file);
    if (stats.size > LIMITS.documentBytes) throw new Error(`it is over ${LIMITS.documentBytes} bytes`);
    const saved = pipes.get(file) ?? readFileSync(file, 'utf8');
    if (!stats.isFile()) pipes.set(file, saved);
    // kubectl reads only the first document, and takes the last of keys that repeat.
    const written = parseYamlDocuments(saved, 'it', { uniqueKeys: false }).find((document) => document !== null) ?? {};
    if (!isRecord(written)) throw new Error('it is not a map with clusters, users and contexts');
    return { ...parseInput(fileSchema, written, 'it'), folder: dirname(resolve(file)) };
  } catch (cause) {
    throw new InputError(`cannot read the kubeconfig ${file}: ${messageOf(cause)}`, { cause });
  }
}

/** One file, or by default those that kubectl would read. */
export function loadKubeconfig(file: string | undefined): Kubeconfig {
  if (file !== undefined) return [readFile(file)];
  const candidates = process.env.KUBECONFIG || join(homedir(), '.kube', 'config');
  const files = candidates.split(delimiter).filter(existsSync).map(readFile);
  if (files.length === 0) throw new InputError(`there is no kubeconfig at ${candidates}`);
  return files;
}

export const contextNames = (config: Kubeconfig): string[] => [
  ...new Set(config.flatMap(({ contexts }) => contexts.map(({ name }) => name)).filter(Boolean)),
];

export const currentContext = (config: Kubeconfig): string | undefined =>
  config.map((file) => file['current-context']).find(Boolean);

/** The first definition of a name, and the folder that its paths are relative to. */
function lookUp<Schema extends z.ZodMiniType>(
  config: Kubeconfig,
  sort: 'cluster' | 'user' | 'context',
  name: string,
  schema: Schema,
): { entry: z.infer<Schema>; folder: string } | undefined {
  for (const file of config) {
    const found = file[`${sort}s`].find((each) => each.name === name);
    if (!found) continue;
    return { entry: parseInput(schema, found[sort] ?? {}, `the kubeconfig's ${sort} "${name}"`), folder: file.folder };
  }
  return undefined;
}

/** The name that a kubeconfig has for a context's cluster. `aws eks update-kubeconfig` makes it the cluster's ARN. */
export const clusterNameOf = (config: Kubeconfig, context: string): string | undefined =>
  lookUp(config, 'context', context, contextSchema)?.entry.cluster;

/** A context, once it is checked that it can be used as it is written. */
export function selectContext(config: Kubeconfig, name: string | undefined): Context {
  const context = name ? lookUp(config, 'context', name, contextSchema)?.entry : undefined;
  if (!context) {
    const problem = name ? `has no context "${name}"` : 'has no current-context';
    throw new InputError(`the kubeconfig ${problem}; its contexts are: ${contextNames(config).join(', ') || 'none'}`);
  }
  const refuse = (problem: string) => new InputError(`the kubeconfig's context "${name}" ${problem}`);
  const undefinedEntry = (sort: 'cluster' | 'user') =>
    refuse(context[sort] ? `names the ${sort} "${context[sort]}", which is not defined` : `names no ${sort}`);
  const foundCluster = lookUp(config, 'cluster', context.cluster, clusterSchema);
  if (!foundCluster) throw undefinedEntry('cluster');
  const foundUser = lookUp(config, 'user', context.user, userSchema);
  if (!foundUser && context.user) throw undefinedEntry('user');

  const cluster = resolveCluster(foundCluster.entry, foundCluster.folder);
  // A proxy in front of the cluster may know the caller without any credentials.
  const user = foundUser ? resolveUser(foundUser.entry, foundUser.folder) : userSchema.parse({});
  if (URL.parse(cluster.server)?.protocol !== 'https:') throw refuse('has a server that is not an https:// URL');
  if (cluster['insecure-skip-tls-verify'])
    throw refuse('sets insecure-skip-tls-verify; kubenudge always verifies, so give certificate-authority instead');
  // Going on without the impersonation would use more rights than its author meant.
  if (!user.as && (user['as-uid'] || user['as-groups'].length + Object.keys(user['as-user-extra']).length > 0))
    throw refuse('sets as-uid, as-groups or as-user-extra without `as`');
  return { cluster, user };
}

const within = (folder: string, path: string): string => path && resolve(folder, path);

function resolveCluster(cluster: ClusterEntry, folder: string): ClusterEntry {
  const server = cluster.server.trim();
  return {
    ...cluster,
    server: server.includes('://') ? server : `https://${server}`,
    'certificate-authority': within(folder, cluster['certificate-authority']),
  };
}

function resolveUser({ exec, ...user }: UserEntry, folder: string): UserEntry {
  // A bare command is looked for on PATH.
  const isPath = (command: string) => command.includes('/') || command.includes(sep);
  return {
    ...user,
    tokenFile: within(folder, user.tokenFile),
    'client-certificate': within(folder, user['client-certificate']),
    'client-key': within(folder, user['client-key']),
    exec: exec && isPath(exec.command) ? { ...exec, command: within(folder, exec.command) } : exec,
  };
}
