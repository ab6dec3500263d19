/** AWS's regions: their partitions, and the features of Lambda that some lack. */
import * as z from 'zod/mini';

export const regionName = z
  .string()
  .check(z.trim(), z.toLowerCase(), z.regex(/^[a-z]{2}(-[a-z]+)+-\d{1,2}$/, 'expected a region such as eu-west-1'));

const COMMERCIAL = { name: 'aws', globalRegions: ['us-east-1'] } as const;
const OTHER_PARTITIONS = [
  { name: 'aws-us-gov', regionsStartWith: 'us-gov-', globalRegions: ['us-gov-west-1'] },
  { name: 'aws-cn', regionsStartWith: 'cn-', globalRegions: ['cn-north-1', 'cn-northwest-1'] },
] as const;

export interface Partition {
  readonly name: string;
  /**
   * Where its global services (IAM, Route 53, CloudFront) report their changes. China's are split: IAM's arise in
   * Beijing, the others in Ningxia.
   */
  readonly globalRegions: readonly [string, ...string[]];
}

export const partitionOf = (region: string): Partition =>
  OTHER_PARTITIONS.find(({ regionsStartWith }) => region.startsWith(regionsStartWith)) ?? COMMERCIAL;

const GOVCLOUD = ['us-gov-east-1', 'us-gov-west-1'];

/** The regions for which cfn-lint has no `AWS::Lambda::Url`. A test of the deploy suite compares the two. */
export const WITHOUT_FUNCTION_URLS: readonly string[] = [
  ...['ap-east-2', 'ap-south-2', 'ap-southeast-4', 'ap-southeast-5', 'ap-southeast-6', 'ap-southeast-7'],
  ...['ca-west-1', 'cn-northwest-1', 'eu-central-2', 'eu-south-2', 'il-central-1', 'me-central-1', 'mx-central-1'],
  ...GOVCLOUD,
];

/**
 * Where Lambda detects no recursive loops, it has no setting to allow them either (aws-lambda-roadmap, issue 18). If it
 * starts to detect them there, it will stop a chain of messages after about 16 hops. Only a drain's calls to its
 * successor form so long a chain, and the next tick of `discover` starts a fresh one.
 */
export const WITHOUT_LOOP_DETECTION: readonly string[] = ['ap-southeast-6', 'mx-central-1', ...GOVCLOUD];
