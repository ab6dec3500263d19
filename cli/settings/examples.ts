/** The values that `init` and docs/configuration.md show for the settings whose default would teach nothing. */
export const EXAMPLES: Readonly<Record<string, unknown>> = {
  accounts: ['111122223333', '444455556666'],
  'exclude.principals': ['arn:aws:iam::111122223333:role/backup-*'],
  'exclude.accounts': ['777788889999'],
  'exclude.kinds': ['*.glue.aws.upbound.io'],
  'exclude.namespaces': ['sandbox-*'],
  providerConfigs: { default: '111122223333', 'shop/payments': '444455556666', 'staging:default': '777788889999' },
  events: [{ source: 'com.example.deployer', name: 'Stack Changed', ids: 'detail.resourceArns' }],
  kinds: [
    { kind: 'Database.platform.example.com', ids: '{status.arn}' },
    { kind: 'ExternalSecret.external-secrets.io' },
  ],
  controllers: [
    {
      name: 'platform',
      groups: ['platform.example.com'],
      annotation: 'platform.example.com/reconcile',
      confirmation: { echo: 'status.lastReconcileToken' },
    },
  ],
  assertions: [
    { kind: 'Database.platform.example.com', assert: { field: 'status.phase', in: ['Available', 'BackingUp'] } },
  ],
  'budgets.services': { ec2: { nudges: 10, per: '1s' } },
  'polls.providerIntervals': { 'provider-aws-*': '1h' },
  'subscriptions.organization': 'o-a1b2c3d4e5',
  'subscriptions.services': { exclude: ['glue', 'sagemaker'] },
  workers: ['factory'],
  'notifications.topicArn': 'arn:aws:sns:us-east-1:111122223333:drift',
  'azure.secretId': 'kubenudge-azure',
  'google.serviceAccount': 'kubenudge-push@my-project.iam.gserviceaccount.com',
  'stack.vpc': {
    subnetIds: ['subnet-0a1b2c3d4e5f60718', 'subnet-0b1c2d3e4f5061728'],
    securityGroupIds: ['sg-0a1b2c3d4e5f60718'],
  },
  'stack.kmsKeyArn': 'arn:aws:kms:us-east-1:111122223333:key/7d3e5a10-9c42-4b6f-8e21-0a5c6d7e8f90',
  'stack.permissionsBoundaryArn': 'arn:aws:iam::111122223333:policy/boundary',
  'stack.alarmTopicArn': 'arn:aws:sns:us-east-1:111122223333:on-call',
  'stack.tags': { team: 'platform' },
  'stack.clusterRoleArns': ['arn:aws:iam::444455556666:role/reach-clusters'],
  'stack.clusterSecretIds': ['clusters/aks-prod'],
};
