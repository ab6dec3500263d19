import { configFrom } from '../../../shared/config/load.ts';

/** The account is moto's own, so that the same settings deploy to it. */
export const HUB = { account: '123456789012', region: 'eu-west-1' };

export const LONG_STAGE = 'platform-engineering-production-europe-west-blue-second-attempt';
export const LONG_WORKER = 'private-payments-cluster-eu-west-1-blue1';

export const ALL_OPTIONS = {
  accounts: [HUB.account, '011122223333', '6f1c2a9e-0b7d-4c35-9a41-52d8e7b3c0aa', 'shop-prod'],
  workers: ['aks', LONG_WORKER],
  azure: { secretId: 'kubenudge/azure' },
  google: { serviceAccount: 'kubenudge-push@platform-logs.iam.gserviceaccount.com' },
  notifications: { topicArn: `arn:aws:sns:${HUB.region}:${HUB.account}:drift` },
  subscriptions: { organization: 'o-a1b2c3d4e5', services: { include: ['ec2', 'route53'] } },
  stack: {
    vpc: { subnetIds: ['subnet-0123456789abcdef0'], securityGroupIds: ['sg-0123456789abcdef0'] },
    kmsKeyArn: `arn:aws:kms:${HUB.region}:${HUB.account}:key/1234abcd-12ab-34cd-56ef-1234567890ab`,
    permissionsBoundaryArn: `arn:aws:iam::${HUB.account}:policy/boundary`,
    alarmTopicArn: `arn:aws:sns:${HUB.region}:${HUB.account}:on-call`,
    logRetentionDays: 90,
    tags: { team: 'platform', 'cost-centre': '4711' },
    clusterRoleArns: ['arn:aws:iam::011122223333:role/eks/nudger'],
    clusterSecretIds: ['clusters/on-prem'],
  },
};

export const deploymentOf = (settings = {}, { stage = 'prod', region = HUB.region } = {}) => ({
  stage,
  region,
  config: configFrom(settings).config,
});
