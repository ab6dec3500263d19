# yaml-language-server: $schema=./kubenudge.schema.json

## kubenudge's settings. All are optional: remove the leading "# " from those you want, then deploy again.
## Values are examples unless they are marked as defaults. docs/configuration.md is the reference.
## In a pattern, * matches anything. A value that starts with * or { needs quotes.
## Clusters, manual routes and pauses are not here; they are in the table, and the CLI changes them.

## ---- Scope ----

## The stack serves only these AWS accounts, Azure subscriptions and Google Cloud projects, or all if there are
## none. It leaves the events and objects of others alone, so several stacks can share a cluster. Name a project
## by its id, not its number. The list holds up to 2,000.
# accounts: ["111122223333", "444455556666"]

## kubenudge leaves alone whatever these lists name.
# exclude:
##   Changes by these callers wake nothing. Each is a pattern for a role or user ARN, an Azure application id, or
##   an address in Google Cloud.
#   principals: [arn:aws:iam::111122223333:role/backup-*]
##   The events and objects of these accounts, subscriptions and projects are left alone.
#   accounts: ["777788889999"]
##   Objects of these kinds are never nudged. Each is a pattern for `Kind.group`.
#   kinds: ["*.glue.aws.upbound.io"]
##   Objects in these namespaces are never nudged. Each is a pattern.
#   namespaces: [sandbox-*]

## ---- Matching ----

## This gives the account of each Crossplane ProviderConfig that names no role. A key is
## `[CLUSTER:][NAMESPACE/]NAME`, where only the namespace may be `*`.
# providerConfigs:
#   default: "111122223333"
#   shop/payments: "444455556666"
#   staging:default: "777788889999"

## These rules say where an event names the resources that changed. They add to the built-in ones. Try them with
## `kubenudge match` before you deploy.
# events:
#   - source: com.example.deployer
#     name: Stack Changed
#     ids: detail.resourceArns

## These rules say where an object names its resource. They add to the built-in ones, and discovery lists every
## kind that they name.
# kinds:
#   - kind: Database.platform.example.com
#     ids: "{status.arn}"
#   - kind: ExternalSecret.external-secrets.io

## ---- Controllers and assertions ----

## These profiles say how to wake further controllers. They take precedence over the built-in ones.
# controllers:
#   - name: platform
#     groups: [platform.example.com]
#     annotation: platform.example.com/reconcile
#     confirmation:
#       echo: status.lastReconcileToken

## These say when an object has settled, for kinds whose operations outlast their event. They take precedence
## over the built-in ones.
# assertions:
#   - kind: Database.platform.example.com
#     assert:
#       field: status.phase
#       in: [Available, BackingUp]

## ---- Budgets ----

## Budgets limit how fast nudges go. A nudge that is over a budget waits, and is never dropped. A changed budget
## applies to the waiting nudges within a minute of the deploy.
# budgets:
##   If false, no budget applies.
#   enabled: true  # default
##   This limits the nudges to one cluster.
#   cluster: {nudges: 20, per: 1s}  # default
##   This limits the nudges to the children of one composite. A larger budget can open Crossplane's circuit
##   breaker.
#   owner: {nudges: 3, per: 30s}  # default
##   This limits the nudges for one service in one account.
#   service: {nudges: 5, per: 1s}  # default
##   These replace `budgets.service` for the services that they name. All of Azure is `azure`, and a service of
##   Google's is written as `google-compute`. Unless you name them, these services have built-in budgets: `route53`
##   2 per 1s, `cloudfront` 2 per 1s, `iam` 2 per 1s, `organizations` 1 per 1s, `google-cloudresourcemanager` 2 per
##   1s, `google-cloudsql` 1 per 1s, `google-serviceusage` 1 per 1s.
#   services:
#     ec2: {nudges: 10, per: 1s}

## ---- Timing ----

## These say when a target is nudged, and how long kubenudge waits for an answer.
# timing:
##   No two clocks may differ by more than this, including the workers' clocks. Too small a margin can lose a
##   change.
#   clockMargin: 2s  # default
##   After a quiet target is nudged, its next nudge waits this long. It may not exceed `timing.longestGap`.
#   firstGap: 10s  # default
##   The gap doubles up to this length. A target that is quiet for this long starts again at the first gap.
#   longestGap: 10m  # default
##   Where a service's reads lag its writes, a second nudge follows after this long.
#   followUp: 30s  # default
##   An assertion is first checked this long after the nudge.
#   firstCheck: 30s  # default
##   Checks go on for this long while an assertion stays false.
#   checkFor: 6h  # default
##   A nudge is held for this long at most.
#   holdFor: 1h  # default
##   A controller has this long to show that it woke, and a check waits as long for a sign of that. For a manual
##   nudge, ACK has a minute at most.
#   confirmWithin: 5m  # default
##   A failing nudge is retried for this long, and then goes to the dead-letter queue.
#   retryFor: 24h  # default
##   An event, a nudge or an edit explains the corrections that follow within this time. A correction is judged
##   this long after it was made.
#   explainsFor: 10m  # default
##   A feed is in a gap once it has gone this long without its heartbeat or one of its canaries. They come every
##   five minutes, so keep this well above that.
#   silentAfter: 17m  # default
##   Each feed's history is read this often for lost events. `0s` turns that off.
#   historyEvery: 15m  # default
##   A call is expected to show in history within this time. One that shows later is not recovered.
#   historyLag: 15m  # default

## ---- Polls ----

## These govern long polls. `interval`, `kinds` and `after` apply to the clusters that are registered with
## `--manage-polls`.
# polls:
##   A covered object gets this poll interval, which may be from 1h to 24h. Each gets up to a tenth less, so that
##   polls do not line up. Changing it wakes every object that has a long poll, within the budgets.
#   interval: 12h  # default
##   Only the kinds that fit these patterns get a long poll.
#   kinds: ["*"]  # default
##   An object gets a long poll once it has been Ready, and its feeds live, for this long.
#   after: 1h  # default
##   While events may not reach an object that has a long poll, kubenudge nudges it this often. Above 30m, a change
##   may wait for more than an hour.
#   standInEvery: 10m  # default
##   Once a feed has been out for this long, its objects lose their long polls.
#   withdrawAfter: 6h  # default
##   This states each provider's own poll interval, in place of what the cluster shows. A key is a pattern for the
##   provider's name, and the longest key that fits wins. It changes no poll. The stack uses it to tell whether a
##   provider polls slowly, and `status` and `coverage` use it to compute reads.
#   providerIntervals:
#     provider-aws-*: 1h

## ---- The stack ----

## These say who may forward events to the stack, and which services it hears.
# subscriptions:
##   The accounts of this AWS organisation may forward events. Without it, those in `accounts` may.
#   organization: o-a1b2c3d4e5
##   The stack hears every service, unless you give one of these two lists.
#   services:
#     exclude: [glue, sagemaker]

## These clusters take no inbound calls, and run `kubenudge worker`. Each gets two queues and an IAM policy. The
## list holds up to 60.
# workers: [factory]

## If this is true or has a `topicArn`, the stack puts events about changes, feeds and cover on its bus. They
## hold people's names.
# notifications:
##   A sentence for each notification also goes to this SNS topic, in the stack's region.
#   topicArn: arn:aws:sns:us-east-1:111122223333:drift

## This adds the function that takes events from Azure Event Grid.
# azure:
##   Event Grid has to present the secret that has this name or ARN.
#   secretId: kubenudge-azure

## This adds the function that takes Google Cloud's audit logs from Pub/Sub.
# google:
##   Pub/Sub has to push as the service account that has this e-mail address.
#   serviceAccount: kubenudge-push@my-project.iam.gserviceaccount.com

## These shape the resources that a deploy creates.
# stack:
##   The functions that call clusters run in this VPC. Without it, they run in none.
#   vpc:
#     subnetIds: [subnet-0a1b2c3d4e5f60718, subnet-0b1c2d3e4f5061728]
#     securityGroupIds: [sg-0a1b2c3d4e5f60718]
##   This customer-managed key encrypts the queues, the table and the logs, in place of AWS's keys.
#   kmsKeyArn: arn:aws:kms:us-east-1:111122223333:key/7d3e5a10-9c42-4b6f-8e21-0a5c6d7e8f90
##   Every role that the stack creates gets this permissions boundary.
#   permissionsBoundaryArn: arn:aws:iam::111122223333:policy/boundary
##   This SNS topic hears when an alarm fires or clears.
#   alarmTopicArn: arn:aws:sns:us-east-1:111122223333:on-call
##   Logs are kept for this many days. It has to be a period that CloudWatch Logs accepts.
#   logRetentionDays: 30  # default
##   The stack and all in it get these tags.
#   tags:
#     team: platform
##   The stack may assume these roles to reach a cluster. Without any, it may assume those named
##   `kubenudge-cluster-*`.
#   clusterRoleArns: [arn:aws:iam::444455556666:role/reach-clusters]
##   The stack may read clusters' credentials from these secrets. Without any, it may read those named
##   `kubenudge/STAGE/*`.
#   clusterSecretIds: [clusters/aks-prod]
