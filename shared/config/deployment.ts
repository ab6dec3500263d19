import * as z from 'zod/mini';
import { clusterName, listOf, section, text } from '../fields.ts';
import { WEBHOOK_SETTINGS } from './clouds.ts';
import { arn, id, NAME, PLACE, secretId } from './ids.ts';

const TAG = '[\\p{L}\\p{N} _.:/=+@-]';
const tags = z.record(
  text.check(z.regex(new RegExp(`^(?!aws:)${TAG}{1,128}$`, 'iu'))),
  // A number is refused, since YAML reads 0042 as 42 and the tag would differ from what was typed.
  z
    .string('expected text; put the value in quotes')
    .check(z.trim(), z.regex(new RegExp(`^${TAG}{1,256}$`, 'u'), 'expected a tag value that AWS allows')),
  { error: ({ code }) => (code === 'invalid_key' ? 'expected a tag key that AWS allows' : undefined) },
);

/** The periods that CloudWatch Logs accepts. */
const RETENTION_DAYS = [
  1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653,
];

const service = id(/^[a-z0-9][a-z0-9-]*$/, 'the name of a service, such as ec2 or route53');

const vpc = z.strictObject({
  subnetIds: z.array(id(/^subnet-[0-9a-f]{8,17}$/, 'a subnet id')).check(z.minLength(1), z.maxLength(16)),
  securityGroupIds: z.array(id(/^sg-[0-9a-f]{8,17}$/, 'a security group id')).check(z.minLength(1), z.maxLength(5)),
});

const topicArn = arn(`sns:${PLACE}:[\\w-]+`, 'a standard SNS topic');

const notifications = z.strictObject({
  topicArn: z.optional(topicArn),
});

/** The settings that shape the deployed stack. */
export const deploymentSettings = {
  workers: listOf(clusterName),
  ...WEBHOOK_SETTINGS,
  notifications: z.optional(z.union([z.boolean(), notifications], 'expected true, false or a topicArn under it')),
  subscriptions: section({
    organization: z.optional(id(/^o-[a-z0-9]{10,32}$/, 'an organisation id such as o-a1b2c3d4e5')),
    services: section({
      include: listOf(service),
      exclude: listOf(service),
    }),
  }),
  stack: section({
    vpc: z.optional(vpc),
    kmsKeyArn: z.optional(arn(`kms:${PLACE}:key/[\\w-]+`, 'a KMS key, not of an alias')),
    permissionsBoundaryArn: z.optional(arn(`iam::(\\d{12}|aws):policy/${NAME}`, 'an IAM policy')),
    alarmTopicArn: z.optional(topicArn),
    logRetentionDays: z._default(
      z.literal(RETENTION_DAYS, `expected one of ${RETENTION_DAYS.join(', ')}, without quotes`),
      30,
    ),
    tags: z._default(tags, {}),
    clusterRoleArns: listOf(arn(`iam::\\d{12}:role/${NAME}`, 'an IAM role')),
    clusterSecretIds: listOf(secretId),
  }),
};
