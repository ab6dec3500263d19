AWSTemplateFormatVersion: "2010-09-09"
Description: Forwards change events to kubenudge-prod. Apply it to every region in use, and to us-east-1 for IAM, Route 53 and CloudFront.
Parameters:
  HubAccount:
    Type: String
    AllowedPattern: ^\d{12}$
    Default: "123456789012"
  HubRegion:
    Type: String
    AllowedPattern: ^[a-z0-9-]+$
    Default: eu-west-1
  PermissionsBoundaryName:
    Type: String
    Description: A policy in the member's own account
    Default: ""
  ReadHistory:
    Type: String
    Description: Whether the hub may read this region's CloudTrail event history, to recover lost events
    AllowedValues:
      - "true"
      - "false"
    Default: "true"
Conditions:
  IsMember:
    Fn::Not:
      - Fn::And:
          - Fn::Equals:
              - Ref: HubAccount
              - Ref: AWS::AccountId
          - Fn::Equals:
              - Ref: HubRegion
              - Ref: AWS::Region
  HasHistoryRole:
    Fn::And:
      - Fn::Equals:
          - Ref: ReadHistory
          - "true"
      - Fn::Not:
          - Fn::Equals:
              - Ref: HubAccount
              - Ref: AWS::AccountId
  HasBoundary:
    Fn::Not:
      - Fn::Equals:
          - Ref: PermissionsBoundaryName
          - ""
  HoldsTrail:
    Fn::Equals:
      - Ref: AWS::Region
      - us-east-1
Resources:
  Role:
    Condition: IsMember
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: events.amazonaws.com
            Action:
              - sts:AssumeRole
            Condition:
              ArnEquals:
                aws:SourceArn:
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-calls-1
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-calls-2
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-calls-3
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-notices-1
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-notices-2
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-heartbeat
      PermissionsBoundary:
        Fn::If:
          - HasBoundary
          - Fn::Sub: arn:${AWS::Partition}:iam::${AWS::AccountId}:policy/${PermissionsBoundaryName}
          - Ref: AWS::NoValue
      Policies:
        - PolicyName: forward
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: Forward
                Effect: Allow
                Action:
                  - events:PutEvents
                Resource:
                  - Fn::Sub: arn:${AWS::Partition}:events:${HubRegion}:${HubAccount}:event-bus/kubenudge-prod
  DeadLetters:
    Condition: IsMember
    Type: AWS::SQS::Queue
    Properties:
      QueueName: kubenudge-prod-forwarding-dead
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
      Tags:
        - Key: kubenudge-canary
          Value: "true"
        - Key: kubenudge-canary-calls-1
          Value: fac5190f056c/calls=3/notices=2
        - Key: kubenudge-canary-calls-2
          Value: fac5190f056c/calls=3/notices=2
        - Key: kubenudge-canary-calls-3
          Value: fac5190f056c/calls=3/notices=2
        - Key: kubenudge-canary-notices-1
          Value: fac5190f056c/calls=3/notices=2
        - Key: kubenudge-canary-notices-2
          Value: fac5190f056c/calls=3/notices=2
  DeadLettersPolicy:
    Condition: IsMember
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues:
        - Ref: DeadLetters
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: events.amazonaws.com
            Action:
              - sqs:SendMessage
            Resource:
              - Fn::GetAtt:
                  - DeadLetters
                  - Arn
            Condition:
              ArnEquals:
                aws:SourceArn:
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-calls-1
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-calls-2
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-calls-3
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-notices-1
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-notices-2
                  - Fn::Sub: arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/kubenudge-prod-heartbeat
          - Effect: Deny
            Principal: "*"
            Action:
              - sqs:*
            Resource:
              - Fn::GetAtt:
                  - DeadLetters
                  - Arn
            Condition:
              Bool:
                aws:SecureTransport: "false"
  CanaryRole:
    Condition: IsMember
    Type: AWS::IAM::Role
    Properties:
      PermissionsBoundary:
        Fn::If:
          - HasBoundary
          - Fn::Sub: arn:${AWS::Partition}:iam::${AWS::AccountId}:policy/${PermissionsBoundaryName}
          - Ref: AWS::NoValue
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: scheduler.amazonaws.com
            Action:
              - sts:AssumeRole
            Condition:
              ArnEquals:
                aws:SourceArn:
                  - Fn::Sub: arn:${AWS::Partition}:scheduler:${AWS::Region}:${AWS::AccountId}:schedule-group/default
      Policies:
        - PolicyName: canary
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: Tag
                Effect: Allow
                Action:
                  - sqs:TagQueue
                Resource:
                  - Fn::GetAtt:
                      - DeadLetters
                      - Arn
  Calls1Canary:
    Condition: IsMember
    Type: AWS::Scheduler::Schedule
    DependsOn:
      - Calls1Rule
    Properties:
      Name: kubenudge-prod-canary-calls-1
      Description: Shows that API calls in this account and region reach kubenudge through one rule
      ScheduleExpression: rate(5 minutes)
      FlexibleTimeWindow:
        Mode: "OFF"
      Target:
        Arn:
          Fn::Sub: arn:${AWS::Partition}:scheduler:::aws-sdk:sqs:tagQueue
        RoleArn:
          Fn::GetAtt:
            - CanaryRole
            - Arn
        Input:
          Fn::Sub: '{"QueueUrl":"${DeadLetters}","Tags":{"kubenudge-canary":"true","kubenudge-canary-calls-1":"fac5190f056c/calls=3/notices=2"}}'
        RetryPolicy:
          MaximumRetryAttempts: 2
          MaximumEventAgeInSeconds: 120
  Calls2Canary:
    Condition: IsMember
    Type: AWS::Scheduler::Schedule
    DependsOn:
      - Calls2Rule
    Properties:
      Name: kubenudge-prod-canary-calls-2
      Description: Shows that API calls in this account and region reach kubenudge through one rule
      ScheduleExpression: rate(5 minutes)
      FlexibleTimeWindow:
        Mode: "OFF"
      Target:
        Arn:
          Fn::Sub: arn:${AWS::Partition}:scheduler:::aws-sdk:sqs:tagQueue
        RoleArn:
          Fn::GetAtt:
            - CanaryRole
            - Arn
        Input:
          Fn::Sub: '{"QueueUrl":"${DeadLetters}","Tags":{"kubenudge-canary":"true","kubenudge-canary-calls-2":"fac5190f056c/calls=3/notices=2"}}'
        RetryPolicy:
          MaximumRetryAttempts: 2
          MaximumEventAgeInSeconds: 120
  Calls3Canary:
    Condition: IsMember
    Type: AWS::Scheduler::Schedule
    DependsOn:
      - Calls3Rule
    Properties:
      Name: kubenudge-prod-canary-calls-3
      Description: Shows that API calls in this account and region reach kubenudge through one rule
      ScheduleExpression: rate(5 minutes)
      FlexibleTimeWindow:
        Mode: "OFF"
      Target:
        Arn:
          Fn::Sub: arn:${AWS::Partition}:scheduler:::aws-sdk:sqs:tagQueue
        RoleArn:
          Fn::GetAtt:
            - CanaryRole
            - Arn
        Input:
          Fn::Sub: '{"QueueUrl":"${DeadLetters}","Tags":{"kubenudge-canary":"true","kubenudge-canary-calls-3":"fac5190f056c/calls=3/notices=2"}}'
        RetryPolicy:
          MaximumRetryAttempts: 2
          MaximumEventAgeInSeconds: 120
  Notices1Canary:
    Condition: IsMember
    Type: AWS::Scheduler::Schedule
    DependsOn:
      - Notices1Rule
    Properties:
      Name: kubenudge-prod-canary-notices-1
      Description: Shows that API calls in this account and region reach kubenudge through one rule
      ScheduleExpression: rate(5 minutes)
      FlexibleTimeWindow:
        Mode: "OFF"
      Target:
        Arn:
          Fn::Sub: arn:${AWS::Partition}:scheduler:::aws-sdk:sqs:tagQueue
        RoleArn:
          Fn::GetAtt:
            - CanaryRole
            - Arn
        Input:
          Fn::Sub: '{"QueueUrl":"${DeadLetters}","Tags":{"kubenudge-canary":"true","kubenudge-canary-notices-1":"fac5190f056c/calls=3/notices=2"}}'
        RetryPolicy:
          MaximumRetryAttempts: 2
          MaximumEventAgeInSeconds: 120
  Notices2Canary:
    Condition: IsMember
    Type: AWS::Scheduler::Schedule
    DependsOn:
      - Notices2Rule
    Properties:
      Name: kubenudge-prod-canary-notices-2
      Description: Shows that API calls in this account and region reach kubenudge through one rule
      ScheduleExpression: rate(5 minutes)
      FlexibleTimeWindow:
        Mode: "OFF"
      Target:
        Arn:
          Fn::Sub: arn:${AWS::Partition}:scheduler:::aws-sdk:sqs:tagQueue
        RoleArn:
          Fn::GetAtt:
            - CanaryRole
            - Arn
        Input:
          Fn::Sub: '{"QueueUrl":"${DeadLetters}","Tags":{"kubenudge-canary":"true","kubenudge-canary-notices-2":"fac5190f056c/calls=3/notices=2"}}'
        RetryPolicy:
          MaximumRetryAttempts: 2
          MaximumEventAgeInSeconds: 120
  Calls1Rule:
    Condition: IsMember
    Type: AWS::Events::Rule
    DependsOn:
      - DeadLettersPolicy
    Properties:
      Name: kubenudge-prod-calls-1
      Description: Successful write calls, as CloudTrail reports them
      State: ENABLED
      EventPattern:
        source:
          - prefix: aws.
        detail-type:
          - AWS API Call via CloudTrail
          - AWS Service Event via CloudTrail
        detail:
          errorCode:
            - exists: false
          eventCategory:
            - Management
            - exists: false
          $or:
            - eventSource:
                - anything-but:
                    - cloudshell.amazonaws.com
                    - eks-auth.amazonaws.com
                    - signin.amazonaws.com
                    - sts.amazonaws.com
                    - athena.amazonaws.com
                    - autoscaling.amazonaws.com
                    - backup.amazonaws.com
                    - batch.amazonaws.com
                    - bedrock.amazonaws.com
                    - cloudfront.amazonaws.com
                    - codebuild.amazonaws.com
                    - cognito-idp.amazonaws.com
                    - config.amazonaws.com
                    - dynamodb.amazonaws.com
                    - ec2.amazonaws.com
                    - ecr.amazonaws.com
                    - ecs.amazonaws.com
                    - elasticfilesystem.amazonaws.com
                    - events.amazonaws.com
                    - glue.amazonaws.com
                    - kinesis.amazonaws.com
                    - kms.amazonaws.com
                    - lambda.amazonaws.com
                    - logs.amazonaws.com
                    - monitoring.amazonaws.com
                    - s3.amazonaws.com
                    - sns.amazonaws.com
                    - sqs.amazonaws.com
                    - ssm.amazonaws.com
                    - states.amazonaws.com
            - eventSource:
                - athena.amazonaws.com
              eventName:
                - anything-but:
                    - StartQueryExecution
                    - StopQueryExecution
            - eventSource:
                - autoscaling.amazonaws.com
              eventName:
                - anything-but:
                    - RecordLifecycleActionHeartbeat
            - eventSource:
                - backup.amazonaws.com
              eventName:
                - anything-but:
                    - BackupJobStarted
                    - BackupJobCompleted
                    - RecoveryPointCreated
            - eventSource:
                - batch.amazonaws.com
              eventName:
                - anything-but:
                    - SubmitJob
            - eventSource:
                - bedrock.amazonaws.com
              eventName:
                - anything-but:
                    - InvokeModel
                    - InvokeModelWithResponseStream
                    - Converse
                    - ConverseStream
            - eventSource:
                - cloudfront.amazonaws.com
              eventName:
                - anything-but:
                    - CreateInvalidation
            - eventSource:
                - codebuild.amazonaws.com
              eventName:
                - anything-but:
                    - StartBuild
            - eventSource:
                - cognito-idp.amazonaws.com
              eventName:
                - anything-but:
                    - InitiateAuth
                    - AdminInitiateAuth
                    - RespondToAuthChallenge
                    - Token_POST
                    - SignUp
            - eventSource:
                - sqs.amazonaws.com
              requestParameters:
                tags:
                  kubenudge-canary-calls-1:
                    - prefix: fac5190f056c
      Targets:
        - Id: hub
          Arn:
            Fn::Sub: arn:${AWS::Partition}:events:${HubRegion}:${HubAccount}:event-bus/kubenudge-prod
          RoleArn:
            Fn::GetAtt:
              - Role
              - Arn
          DeadLetterConfig:
            Arn:
              Fn::GetAtt:
                - DeadLetters
                - Arn
  Calls2Rule:
    Condition: IsMember
    Type: AWS::Events::Rule
    DependsOn:
      - DeadLettersPolicy
    Properties:
      Name: kubenudge-prod-calls-2
      Description: Successful write calls, as CloudTrail reports them
      State: ENABLED
      EventPattern:
        source:
          - prefix: aws.
        detail-type:
          - AWS API Call via CloudTrail
          - AWS Service Event via CloudTrail
        detail:
          errorCode:
            - exists: false
          eventCategory:
            - Management
            - exists: false
          $or:
            - eventSource:
                - config.amazonaws.com
              eventName:
                - anything-but:
                    - PutEvaluations
            - eventSource:
                - dynamodb.amazonaws.com
              eventName:
                - anything-but:
                    - PutItem
                    - UpdateItem
                    - DeleteItem
                    - BatchWriteItem
                    - TransactWriteItems
            - eventSource:
                - ec2.amazonaws.com
              eventName:
                - anything-but:
                    - CreateNetworkInterfacePermission
                    - SharedSnapshotVolumeCreated
            - eventSource:
                - ecr.amazonaws.com
              eventName:
                - anything-but:
                    - InitiateLayerUpload
                    - UploadLayerPart
                    - CompleteLayerUpload
                    - PutImage
                    - BatchDeleteImage
            - eventSource:
                - ecs.amazonaws.com
              eventName:
                - anything-but:
                    - RunTask
                    - StopTask
                    - SubmitTaskStateChange
                    - SubmitContainerStateChange
                    - SubmitAttachmentStateChanges
                    - RegisterContainerInstance
            - eventSource:
                - elasticfilesystem.amazonaws.com
              eventName:
                - anything-but:
                    - NewClientConnection
            - eventSource:
                - events.amazonaws.com
              eventName:
                - anything-but:
                    - PutEvents
            - eventSource:
                - glue.amazonaws.com
              eventName:
                - anything-but:
                    - StartJobRun
                    - CreatePartition
                    - BatchCreatePartition
                    - UpdatePartition
            - eventSource:
                - kinesis.amazonaws.com
              eventName:
                - anything-but:
                    - PutRecord
                    - PutRecords
            - eventSource:
                - kms.amazonaws.com
              eventName:
                - anything-but:
                    - Encrypt
                    - Decrypt
                    - ReEncrypt
                    - Sign
                    - GenerateDataKey
                    - GenerateDataKeyWithoutPlaintext
            - eventSource:
                - lambda.amazonaws.com
              eventName:
                - anything-but:
                    - Invoke
            - eventSource:
                - logs.amazonaws.com
              eventName:
                - anything-but:
                    - CreateLogStream
                    - PutLogEvents
                    - StartQuery
                    - StopQuery
            - eventSource:
                - monitoring.amazonaws.com
              eventName:
                - anything-but:
                    - PutMetricData
            - eventSource:
                - sqs.amazonaws.com
              requestParameters:
                tags:
                  kubenudge-canary-calls-2:
                    - prefix: fac5190f056c
      Targets:
        - Id: hub
          Arn:
            Fn::Sub: arn:${AWS::Partition}:events:${HubRegion}:${HubAccount}:event-bus/kubenudge-prod
          RoleArn:
            Fn::GetAtt:
              - Role
              - Arn
          DeadLetterConfig:
            Arn:
              Fn::GetAtt:
                - DeadLetters
                - Arn
  Calls3Rule:
    Condition: IsMember
    Type: AWS::Events::Rule
    DependsOn:
      - DeadLettersPolicy
    Properties:
      Name: kubenudge-prod-calls-3
      Description: Successful write calls, as CloudTrail reports them
      State: ENABLED
      EventPattern:
        source:
          - prefix: aws.
        detail-type:
          - AWS API Call via CloudTrail
          - AWS Service Event via CloudTrail
        detail:
          errorCode:
            - exists: false
          eventCategory:
            - Management
            - exists: false
          $or:
            - eventSource:
                - s3.amazonaws.com
              eventName:
                - anything-but:
                    - PutObject
                    - CopyObject
                    - DeleteObject
                    - DeleteObjects
                    - UploadPart
                    - CompleteMultipartUpload
            - eventSource:
                - sns.amazonaws.com
              eventName:
                - anything-but:
                    - Publish
                    - PublishBatch
            - eventSource:
                - sqs.amazonaws.com
              eventName:
                - anything-but:
                    - SendMessage
                    - SendMessageBatch
                    - ReceiveMessage
                    - DeleteMessage
                    - DeleteMessageBatch
              requestParameters:
                tags:
                  kubenudge-canary:
                    - exists: false
            - eventSource:
                - ssm.amazonaws.com
              eventName:
                - anything-but:
                    - UpdateInstanceInformation
                    - UpdateInstanceAssociationStatus
                    - PutInventory
                    - PutComplianceItems
                    - SendCommand
                    - StartSession
                    - TerminateSession
                    - CreateControlChannel
                    - OpenControlChannel
                    - CreateDataChannel
                    - OpenDataChannel
            - eventSource:
                - states.amazonaws.com
              eventName:
                - anything-but:
                    - StartExecution
                    - SendTaskHeartbeat
                    - SendTaskSuccess
                    - SendTaskFailure
            - eventSource:
                - sqs.amazonaws.com
              requestParameters:
                tags:
                  kubenudge-canary-calls-3:
                    - prefix: fac5190f056c
      Targets:
        - Id: hub
          Arn:
            Fn::Sub: arn:${AWS::Partition}:events:${HubRegion}:${HubAccount}:event-bus/kubenudge-prod
          RoleArn:
            Fn::GetAtt:
              - Role
              - Arn
          DeadLetterConfig:
            Arn:
              Fn::GetAtt:
                - DeadLetters
                - Arn
  Notices1Rule:
    Condition: IsMember
    Type: AWS::Events::Rule
    DependsOn:
      - DeadLettersPolicy
    Properties:
      Name: kubenudge-prod-notices-1
      Description: Changes that services report themselves
      State: ENABLED
      EventPattern:
        $or:
          - source:
              - aws.autoscaling
            detail-type:
              - EC2 Instance-launch Lifecycle Action
              - EC2 Instance-terminate Lifecycle Action
              - EC2 Instance Launch Successful
              - EC2 Instance Launch Unsuccessful
              - EC2 Instance Terminate Successful
              - EC2 Instance Terminate Unsuccessful
              - EC2 Auto Scaling Instance Refresh Succeeded
              - EC2 Auto Scaling Instance Refresh Failed
              - EC2 Auto Scaling Instance Refresh Cancelled
              - EC2 Auto Scaling Instance Refresh Rollback Succeeded
              - EC2 Auto Scaling Instance Refresh Rollback Failed
          - source:
              - aws.ec2
            detail-type:
              - EC2 Instance State-change Notification
              - EC2 Spot Instance Interruption Warning
              - EC2 Instance Rebalance Recommendation
              - EBS Volume Notification
              - EBS Snapshot Notification
              - EC2 AMI State Change
          - source:
              - aws.ec2fleet
            detail-type:
              - EC2 Fleet State Change
          - source:
              - aws.ecs
            detail-type:
              - ECS Deployment State Change
          - source:
              - aws.eks
            detail-type:
              - EKS Addon Update Succeeded
              - EKS Addon Update Failed
              - EKS Addon Health Degraded
              - EKS Addon Health Restored
          - source:
              - aws.network-firewall
            detail-type:
              - Firewall Attachment Status Changed
              - Firewall Transit Gateway Attachment Status Changed
          - source:
              - aws.networkmanager
            detail-type:
              - Network Manager Policy Update
              - Network Manager Segment Update
          - source:
              - aws.elasticache
            detail-type:
              - Cache Created
              - Cache Creation Failed
              - Cache Updated
              - Cache Update Failed
              - Cache Deleted
              - Snapshot Created
              - Snapshot Creation Failed
          - source:
              - aws.rds
            detail-type:
              - RDS DB Instance Event
              - RDS DB Cluster Event
              - RDS DB Parameter Group Event
              - RDS DB Snapshot Event
              - RDS DB Cluster Snapshot Event
              - RDS DB Proxy Event
          - source:
              - aws.es
            detail-type:
              - Amazon OpenSearch Service Software Update Notification
          - source:
              - aws.kms
            detail-type:
              - KMS CMK Rotation
              - KMS CMK Deletion
              - KMS Imported Key Material Expiration
          - source:
              - aws.sqs
            detail:
              requestParameters:
                tags:
                  kubenudge-canary-notices-1:
                    - prefix: fac5190f056c
      Targets:
        - Id: hub
          Arn:
            Fn::Sub: arn:${AWS::Partition}:events:${HubRegion}:${HubAccount}:event-bus/kubenudge-prod
          RoleArn:
            Fn::GetAtt:
              - Role
              - Arn
          DeadLetterConfig:
            Arn:
              Fn::GetAtt:
                - DeadLetters
                - Arn
  Notices2Rule:
    Condition: IsMember
    Type: AWS::Events::Rule
    DependsOn:
      - DeadLettersPolicy
    Properties:
      Name: kubenudge-prod-notices-2
      Description: Changes that services report themselves
      State: ENABLED
      EventPattern:
        $or:
          - source:
              - aws.dms
            detail-type:
              - DMS Replication Instance State Change
              - DMS Replication Instance Class State Change
              - DMS Replication Instance Storage State Change
              - DMS Replication Instance Patch State
              - DMS Replication Instance Failover State
              - DMS Replication Task State Change
          - source:
              - aws.sagemaker
            detail-type:
              - SageMaker Endpoint State Change
              - SageMaker Endpoint Deployment State Change
              - SageMaker Notebook Instance State Change
          - source:
              - aws.acm
            detail-type:
              - ACM Certificate Available
              - ACM Certificate Expired
              - ACM Certificate Revoked
              - ACM Certificate Renewal Action Required
          - source:
              - aws.apprunner
            detail-type:
              - AppRunner Service Status Change
              - AppRunner Service Operation Status Change
          - source:
              - aws.events
            detail-type:
              - Connection Authorized
              - Connection Deauthorized
          - source:
              - aws.medialive
            detail-type:
              - MediaLive Channel State Change
              - MediaLive Multiplex State Change
          - source:
              - aws.appconfig
            detail-type:
              - On Deployment Complete
              - On Deployment Rolled Back
          - source:
              - aws.cloudformation
            detail-type:
              - CloudFormation Stack Status Change
              - CloudFormation StackSet Status Change
              - CloudFormation StackSet StackInstance Status Change
          - source:
              - aws.config
            detail-type:
              - Config Configuration Item Change
          - source:
              - aws.dlm
            detail-type:
              - DLM Policy State Change
          - source:
              - aws.health
            detail-type:
              - AWS Health Event
          - source:
              - aws.imagebuilder
            detail-type:
              - EC2 Image Builder Image State Change
          - source:
              - aws.ram
            detail-type:
              - Resource Sharing State Change
          - source:
              - aws.ssm
            detail-type:
              - Parameter Store Change
              - Parameter Store Policy Action
          - source:
              - aws.tag
            detail-type:
              - Tag Change on Resource
          - source:
              - aws.sqs
            detail:
              requestParameters:
                tags:
                  kubenudge-canary-notices-2:
                    - prefix: fac5190f056c
      Targets:
        - Id: hub
          Arn:
            Fn::Sub: arn:${AWS::Partition}:events:${HubRegion}:${HubAccount}:event-bus/kubenudge-prod
          RoleArn:
            Fn::GetAtt:
              - Role
              - Arn
          DeadLetterConfig:
            Arn:
              Fn::GetAtt:
                - DeadLetters
                - Arn
  HeartbeatRule:
    Condition: IsMember
    Type: AWS::Events::Rule
    DependsOn:
      - DeadLettersPolicy
    Properties:
      Name: kubenudge-prod-heartbeat
      Description: Shows that this account and region can reach kubenudge
      State: ENABLED
      ScheduleExpression: rate(5 minutes)
      Targets:
        - Id: hub
          Arn:
            Fn::Sub: arn:${AWS::Partition}:events:${HubRegion}:${HubAccount}:event-bus/kubenudge-prod
          RoleArn:
            Fn::GetAtt:
              - Role
              - Arn
          DeadLetterConfig:
            Arn:
              Fn::GetAtt:
                - DeadLetters
                - Arn
  HistoryRole:
    Condition: HasHistoryRole
    Type: AWS::IAM::Role
    Properties:
      RoleName:
        Fn::Sub: kubenudge-prod-history-${AWS::Region}
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              AWS:
                - Fn::Sub: arn:${AWS::Partition}:iam::${HubAccount}:root
            Action:
              - sts:AssumeRole
            Condition:
              ArnEquals:
                aws:PrincipalArn:
                  Fn::Sub: arn:${AWS::Partition}:iam::${HubAccount}:role/kubenudge-prod-${HubRegion}-discover
      PermissionsBoundary:
        Fn::If:
          - HasBoundary
          - Fn::Sub: arn:${AWS::Partition}:iam::${AWS::AccountId}:policy/${PermissionsBoundaryName}
          - Ref: AWS::NoValue
      Policies:
        - PolicyName: history
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: LookUp
                Effect: Allow
                Action:
                  - cloudtrail:LookupEvents
                Resource:
                  - "*"
                Condition:
                  StringEquals:
                    aws:RequestedRegion:
                      Ref: AWS::Region
  TrailBucket:
    Condition: HoldsTrail
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      LifecycleConfiguration:
        Rules:
          - Status: Enabled
            ExpirationInDays: 7
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
  TrailBucketPolicy:
    Condition: HoldsTrail
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket:
        Ref: TrailBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              Service: cloudtrail.amazonaws.com
            Action:
              - s3:GetBucketAcl
            Resource:
              - Fn::GetAtt:
                  - TrailBucket
                  - Arn
            Condition:
              ArnEquals:
                aws:SourceArn:
                  - Fn::Sub: arn:${AWS::Partition}:cloudtrail:${AWS::Region}:${AWS::AccountId}:trail/kubenudge-prod
          - Effect: Allow
            Principal:
              Service: cloudtrail.amazonaws.com
            Action:
              - s3:PutObject
            Resource:
              - Fn::Sub: ${TrailBucket.Arn}/AWSLogs/${AWS::AccountId}/*
            Condition:
              ArnEquals:
                aws:SourceArn:
                  - Fn::Sub: arn:${AWS::Partition}:cloudtrail:${AWS::Region}:${AWS::AccountId}:trail/kubenudge-prod
          - Effect: Deny
            Principal: "*"
            Action:
              - s3:*
            Resource:
              - Fn::GetAtt:
                  - TrailBucket
                  - Arn
              - Fn::Sub: ${TrailBucket.Arn}/*
            Condition:
              Bool:
                aws:SecureTransport: "false"
  Trail:
    Condition: HoldsTrail
    Type: AWS::CloudTrail::Trail
    DependsOn:
      - TrailBucketPolicy
    Properties:
      TrailName: kubenudge-prod
      S3BucketName:
        Ref: TrailBucket
      IsLogging: true
      IsMultiRegionTrail: true
      IncludeGlobalServiceEvents: true
      EnableLogFileValidation: true
      EventSelectors:
        - ReadWriteType: WriteOnly
          IncludeManagementEvents: true
