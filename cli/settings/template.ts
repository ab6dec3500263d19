import { SCHEMA_FILE } from './schema.ts';

/** What `kubenudge init` writes. Prose starts with `##` and settings with `#`, so uncommenting a block gives YAML. */
export const TEMPLATE = `# yaml-language-server: $schema=./${SCHEMA_FILE}

## kubenudge's settings. All are optional: remove the leading "# " from those you want, then deploy again.
## Values are examples unless they are marked as defaults. docs/configuration.md is the reference.
## Clusters, manual routes and pauses are not here; they are in the table, and the CLI changes them.

## ---- What to serve ----

## The AWS accounts, Azure subscriptions and Google Cloud projects that this stack serves. Without it, all.
# accounts:
#   - "111122223333"
#   - "444455556666"

## Who may forward events to this stack, and which services it hears. Use either include or exclude.
# subscriptions:
#   organization: o-a1b2c3d4e5
#   services:
#     exclude: [glue, sagemaker]

## Adds the function that takes events from Azure Event Grid (docs/azure.md).
# azure:
#   secretId: kubenudge-azure

## Adds the function that takes Google Cloud's audit logs from Pub/Sub (docs/google.md).
# google:
#   serviceAccount: kubenudge-push@my-project.iam.gserviceaccount.com

## Clusters that take no inbound calls, and so run "kubenudge worker".
# workers: [factory]

## What to leave alone. * matches anything; a value that starts with it needs quotes.
# exclude:
#   principals: ["arn:aws:iam::111122223333:role/backup-*"]
#   accounts: ["777788889999"]
#   kinds: ["*.glue.aws.upbound.io"]
#   namespaces: [sandbox-*]

## ---- Matching (docs/matching.md). Try a change with "kubenudge match" before you deploy it. ----

## The account of each Crossplane ProviderConfig that names no role, by [CLUSTER:][NAMESPACE/]NAME.
# providerConfigs:
#   default: "111122223333"
#   shop/payments: "444455556666"
#   staging:default: "777788889999"

## More events, and where in each the changed resources are named (JMESPath).
# events:
#   - source: com.example.deployer
#     name: Stack Changed
#     ids: detail.resourceArns

## More kinds, and where each object names its resource. With no ids, the kubenudge.io/watch annotation does.
# kinds:
#   - kind: Database.platform.example.com
#     ids: "{status.arn}"
#   - kind: ExternalSecret.external-secrets.io

## More controllers: the annotation that wakes each, and how it shows that it woke.
# controllers:
#   - name: platform
#     groups: [platform.example.com]
#     annotation: platform.example.com/reconcile
#     confirmation: { echo: status.lastReconcileToken }

## ---- Delivery ----

## What settled means for a kind whose operations outlast their event.
# assertions:
#   - kind: Database.platform.example.com
#     assert: { field: status.phase, in: [Available, BackingUp] }

## How fast nudges may go. These are the defaults, except for services.
# budgets:
#   enabled: true
#   cluster: { nudges: 20, per: 1s }
#   owner: { nudges: 3, per: 30s }
#   service: { nudges: 5, per: 1s }
#   services:
#     ec2: { nudges: 10, per: 1s }

## These are the defaults.
# timing:
#   clockMargin: 2s
#   firstGap: 10s
#   longestGap: 10m
#   followUp: 30s
#   firstCheck: 30s
#   checkFor: 6h
#   holdFor: 1h
#   confirmWithin: 5m
#   silentAfter: 17m
#   historyEvery: 15m
#   historyLag: 15m
#   explainsFor: 10m
#   retryFor: 24h

## Events on the stack's bus that say who changed what (docs/notifications.md). With no topic, write true.
# notifications:
#   topicArn: arn:aws:sns:us-east-1:111122223333:drift

## Long polls, in clusters that have --manage-polls (docs/poll-less.md). These are the defaults.
# polls:
#   interval: 12h
#   kinds: ["*"]
#   after: 1h
#   providerIntervals:
#     provider-aws-*: 1h

## ---- The stack (docs/deploy.md) ----

# stack:
#   vpc:
#     subnetIds: [subnet-0a1b2c3d4e5f60718, subnet-0b1c2d3e4f5061728]
#     securityGroupIds: [sg-0a1b2c3d4e5f60718]
#   kmsKeyArn: arn:aws:kms:us-east-1:111122223333:key/7d3e5a10-9c42-4b6f-8e21-0a5c6d7e8f90
#   permissionsBoundaryArn: arn:aws:iam::111122223333:policy/boundary
#   alarmTopicArn: arn:aws:sns:us-east-1:111122223333:on-call
#   logRetentionDays: 30
#   tags: { team: platform }
#   clusterRoleArns: [arn:aws:iam::444455556666:role/reach-clusters]
#   clusterSecretIds: [clusters/aks-prod]
`;
