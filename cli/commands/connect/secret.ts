/** Copies a service account's token into the secret by which the stack reaches a cluster outside EKS. */
import {
  CreateSecretCommand,
  GetSecretValueCommand,
  PutSecretValueCommand,
  SecretsManagerClient,
} from '@aws-sdk/client-secrets-manager';
import { isEqual } from 'es-toolkit';
import type { Manifest } from '../../../infra/cluster/subject.ts';
import { SECOND } from '../../../shared/clock.ts';
import { InputError, OperationError } from '../../../shared/errors.ts';
import { valueAt } from '../../../shared/json.ts';
import type { ClusterClient } from '../../../shared/kubernetes/client.ts';
import { parseClusterSecret, regionOfSecret } from '../../../shared/kubernetes/secret.ts';
import type { Credentials } from '../../../shared/model/connection.ts';
import { objectName } from '../../../shared/model/target.ts';
import type { AwsSettings } from '../../../shared/runtime/runtime.ts';
import { poll } from '../../admin/client.ts';
import { awsCall, ifMissing } from '../../aws.ts';
import { findObject } from './objects.ts';
import type { Step } from './step.ts';

const TOKEN_WAIT = 30 * SECOND;

export interface SecretPlan {
  readonly aws: AwsSettings;
  readonly secretId: string;
  readonly client: ClusterClient;
  /** The Kubernetes Secret that the cluster fills with the token. */
  readonly tokenSecret: Manifest;
  /** How the kubeconfig reaches the cluster. */
  readonly context: Pick<Credentials, 'server' | 'ca'>;
  /** The address for the stack, if that is another. */
  readonly server?: string;
  /** Whether the operator named the context. Only then does `server` show that it is the cluster in the secret. */
  readonly isNamed: boolean;
  /** Called if the secret holds another cluster. The secret is replaced unless this throws. */
  onMismatch(server: string): void;
}

export async function readToken({
  client,
  tokenSecret,
}: Pick<SecretPlan, 'client' | 'tokenSecret'>): Promise<{ token: string; ca: string } | undefined> {
  const data = valueAt(await findObject(client, tokenSecret), 'data');
  const fields = new Map(Object.entries(data ?? {}));
  const [token, ca = ''] = ['token', 'ca.crt'].map((key) =>
    Buffer.from(String(fields.get(key) ?? ''), 'base64').toString(),
  );
  return token ? { token, ca } : undefined;
}

/** A value that the stack could not read either is simply replaced. */
function readable(value: string): Credentials | undefined {
  try {
    return parseClusterSecret(value);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

const normalised = (credentials: Credentials): Credentials => parseClusterSecret(JSON.stringify(credentials));

const nameOf = (secretId: string): string => `the secret ${secretId} in Secrets Manager`;

const secretsFor = (aws: AwsSettings, secretId: string): SecretsManagerClient =>
  new SecretsManagerClient({ ...aws, region: regionOfSecret(secretId) ?? aws.region });

/** Undefined if there is no such secret. */
export async function readSecret(aws: AwsSettings, secretId: string): Promise<{ held?: Credentials } | undefined> {
  const asked = secretsFor(aws, secretId).send(new GetSecretValueCommand({ SecretId: secretId }));
  const found = await awsCall(`read ${nameOf(secretId)}`, asked.catch(ifMissing));
  return found && { held: readable(found.SecretString ?? new TextDecoder().decode(found.SecretBinary)) };
}

export async function planSecret(plan: SecretPlan): Promise<Step> {
  const { aws, secretId, context, tokenSecret } = plan;
  const what = nameOf(secretId);
  const [found, issued] = await Promise.all([readSecret(aws, secretId), readToken(plan)]);
  const held = found?.held;

  const own = normalised({ server: context.server, ca: context.ca, token: issued?.token ?? 'none' });
  const addresses = plan.isNamed ? [own.server, plan.server] : [own.server];
  const isSameCluster = (other: Credentials): boolean =>
    addresses.includes(other.server) || other.token === own.token || (!!own.ca && other.ca === own.ca);
  const stored = held && isSameCluster(held) ? held : undefined;
  if (held && !stored) plan.onMismatch(held.server);

  const server = plan.server ?? stored?.server ?? context.server;
  /** The kubeconfig's CA fits only the kubeconfig's address, which may be a proxy. Another needs the stored CA or the cluster's. */
  function valueFor({ token, ca }: { token: string; ca: string }): Credentials {
    if (server === context.server) return normalised({ server, ca: context.ca, token });
    return normalised({ server, ca: server === stored?.server ? stored.ca : ca, token });
  }

  async function run(): Promise<unknown> {
    const token = await poll(() => readToken(plan), Boolean, TOKEN_WAIT);
    if (!token)
      throw new OperationError(`the cluster has put no token into the Secret ${objectName(tokenSecret.metadata)}`);
    const SecretString = JSON.stringify(valueFor(token));
    const secrets = secretsFor(aws, secretId);
    const written = found
      ? secrets.send(new PutSecretValueCommand({ SecretId: secretId, SecretString }))
      : secrets.send(new CreateSecretCommand({ Name: secretId, SecretString }));
    return awsCall<unknown>(`write ${what}`, written);
  }
  const isCurrent = issued && isEqual(stored, valueFor(issued));
  return { change: found ? (isCurrent ? 'keep' : 'change') : 'add', what: `${what}, for ${server}`, run };
}
