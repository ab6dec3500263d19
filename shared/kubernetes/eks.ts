import { Sha256 } from '@aws-crypto/sha256-js';
import { DescribeClusterCommand, EKSClient } from '@aws-sdk/client-eks';
import { STSClient } from '@aws-sdk/client-sts';
import { SignatureV4 } from '@smithy/signature-v4';
import { assumeRole } from '../assume-role.ts';
import { MINUTE } from '../clock.ts';
import { type ClusterAccess, type Connection, type Credentials, eksClusterOf } from '../model/connection.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { cachedAccess, credentialStep } from './cached-access.ts';

/** EKS accepts a token for this long after signing, or until the signing credentials expire if that is sooner. */
const TOKEN_LIFETIME = 15 * MINUTE;
const RENEW_EARLY = MINUTE;

async function locate(eks: EKSClient, name: string, arn: string): Promise<Credentials> {
  const { cluster = {} } = await eks.send(new DescribeClusterCommand({ name }));
  // The call takes a bare name, so from the wrong account it can find a namesake.
  if (cluster.arn !== arn) throw new Error(`it found ${cluster.arn}; a cluster in another account needs a role there`);
  const ca = cluster.certificateAuthority?.data;
  if (!cluster.endpoint || !ca) throw new Error(`the cluster is ${cluster.status} and has no endpoint yet`);
  return { server: cluster.endpoint, ca: Buffer.from(ca, 'base64').toString() };
}

/** A presigned GetCallerIdentity request that is good for one cluster. EKS sends it to STS to learn who we are. */
async function presignToken(signer: SignatureV4, { hostname }: URL, name: string, at: number): Promise<string> {
  const { query = {} } = await signer.presign(
    {
      method: 'GET',
      protocol: 'https:',
      hostname,
      path: '/',
      query: { Action: 'GetCallerIdentity', Version: '2011-06-15' },
      headers: { host: hostname, 'x-k8s-aws-id': name },
    },
    { signingDate: new Date(at), expiresIn: 60 },
  );
  const parameters = Object.entries(query).map(([key, value]) => `${key}=${encodeURIComponent(String(value))}`);
  return `k8s-aws-v1.${Buffer.from(`https://${hostname}/?${parameters.join('&')}`).toString('base64url')}`;
}

/** Access to an EKS cluster as the function's own role, or as `roleArn`, which then also describes the cluster. */
export function eksAccess(
  { arn, roleArn }: Omit<Extract<Connection, { type: 'eks' }>, 'type'>,
  runtime: Pick<Runtime, 'aws' | 'clock'>,
): ClusterAccess {
  const { region, name } = eksClusterOf(arn);
  return cachedAccess(runtime.clock, async () => {
    // Roles are assumed in the function's own region, which is the one that a VPC endpoint can serve.
    const sts = new STSClient(runtime.aws('sts'));
    const credentials = await (roleArn
      ? credentialStep(`sts:AssumeRole of ${roleArn}`, () => assumeRole(sts, roleArn))
      : credentialStep('finding AWS credentials', () => sts.config.credentials())
    ).finally(() => sts.destroy());
    const eks = new EKSClient({ ...runtime.aws('eks'), region, credentials: { ...credentials } });
    const located = credentialStep(`eks:DescribeCluster of ${arn}`, () => locate(eks, name, arn));
    const location = await located.finally(() => eks.destroy());

    const now = runtime.clock.now();
    const signer = new SignatureV4({ service: 'sts', region, credentials, sha256: Sha256 });
    // The SDK's own rules know the regional STS host of every partition.
    const token = await presignToken(signer, sts.config.endpointProvider({ Region: region }).url, name, now);
    const expires = Math.min(now + TOKEN_LIFETIME, credentials.expiration?.getTime() ?? Number.POSITIVE_INFINITY);
    return { value: { ...location, token }, until: expires - RENEW_EARLY };
  });
}
