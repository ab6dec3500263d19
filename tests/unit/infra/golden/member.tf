variable "hub_account" {
  description = "The account that runs kubenudge."
  type        = string
  default     = "123456789012"
}

variable "read_history" {
  description = "Whether the hub may read this account's CloudTrail event history, to recover lost events."
  type        = bool
  default     = true
}

locals {
  name           = "kubenudge-prod"
  hub_region     = "eu-west-1"
  hub_bus        = "kubenudge-prod"
  history_reader = "kubenudge-prod-eu-west-1-discover"
  history_role   = "kubenudge-prod-history-%s"
  global_regions = ["us-east-1"]
  keep_seconds   = 1209600
  trail_log_days = 7

  canary = {
    description = "Shows that API calls in this account and region reach kubenudge through one rule"
    schedule    = "rate(5 minutes)"
  }

  # The tags that each canary sets, by the name of its schedule.
  canary_tags = {
    "kubenudge-prod-canary-calls-1" = {
      "kubenudge-canary"         = "true"
      "kubenudge-canary-calls-1" = "fac5190f056c/calls=3/notices=2"
    }
    "kubenudge-prod-canary-calls-2" = {
      "kubenudge-canary"         = "true"
      "kubenudge-canary-calls-2" = "fac5190f056c/calls=3/notices=2"
    }
    "kubenudge-prod-canary-calls-3" = {
      "kubenudge-canary"         = "true"
      "kubenudge-canary-calls-3" = "fac5190f056c/calls=3/notices=2"
    }
    "kubenudge-prod-canary-notices-1" = {
      "kubenudge-canary"           = "true"
      "kubenudge-canary-notices-1" = "fac5190f056c/calls=3/notices=2"
    }
    "kubenudge-prod-canary-notices-2" = {
      "kubenudge-canary"           = "true"
      "kubenudge-canary-notices-2" = "fac5190f056c/calls=3/notices=2"
    }
  }

  rules = {
    "kubenudge-prod-calls-1" = {
      description = "Successful write calls, as CloudTrail reports them"
      pattern     = "{\"source\":[{\"prefix\":\"aws.\"}],\"detail-type\":[\"AWS API Call via CloudTrail\",\"AWS Service Event via CloudTrail\"],\"detail\":{\"errorCode\":[{\"exists\":false}],\"eventCategory\":[\"Management\",{\"exists\":false}],\"$or\":[{\"eventSource\":[{\"anything-but\":[\"cloudshell.amazonaws.com\",\"eks-auth.amazonaws.com\",\"signin.amazonaws.com\",\"sts.amazonaws.com\",\"athena.amazonaws.com\",\"autoscaling.amazonaws.com\",\"backup.amazonaws.com\",\"batch.amazonaws.com\",\"bedrock.amazonaws.com\",\"cloudfront.amazonaws.com\",\"codebuild.amazonaws.com\",\"cognito-idp.amazonaws.com\",\"config.amazonaws.com\",\"dynamodb.amazonaws.com\",\"ec2.amazonaws.com\",\"ecr.amazonaws.com\",\"ecs.amazonaws.com\",\"elasticfilesystem.amazonaws.com\",\"events.amazonaws.com\",\"glue.amazonaws.com\",\"kinesis.amazonaws.com\",\"kms.amazonaws.com\",\"lambda.amazonaws.com\",\"logs.amazonaws.com\",\"monitoring.amazonaws.com\",\"s3.amazonaws.com\",\"sns.amazonaws.com\",\"sqs.amazonaws.com\",\"ssm.amazonaws.com\",\"states.amazonaws.com\"]}]},{\"eventSource\":[\"athena.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"StartQueryExecution\",\"StopQueryExecution\"]}]},{\"eventSource\":[\"autoscaling.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"RecordLifecycleActionHeartbeat\"]}]},{\"eventSource\":[\"backup.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"BackupJobStarted\",\"BackupJobCompleted\",\"RecoveryPointCreated\"]}]},{\"eventSource\":[\"batch.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"SubmitJob\"]}]},{\"eventSource\":[\"bedrock.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"InvokeModel\",\"InvokeModelWithResponseStream\",\"Converse\",\"ConverseStream\"]}]},{\"eventSource\":[\"cloudfront.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"CreateInvalidation\"]}]},{\"eventSource\":[\"codebuild.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"StartBuild\"]}]},{\"eventSource\":[\"cognito-idp.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"InitiateAuth\",\"AdminInitiateAuth\",\"RespondToAuthChallenge\",\"Token_POST\",\"SignUp\"]}]},{\"eventSource\":[\"sqs.amazonaws.com\"],\"requestParameters\":{\"tags\":{\"kubenudge-canary-calls-1\":[{\"prefix\":\"fac5190f056c\"}]}}}]}}"
      schedule    = null
    }
    "kubenudge-prod-calls-2" = {
      description = "Successful write calls, as CloudTrail reports them"
      pattern     = "{\"source\":[{\"prefix\":\"aws.\"}],\"detail-type\":[\"AWS API Call via CloudTrail\",\"AWS Service Event via CloudTrail\"],\"detail\":{\"errorCode\":[{\"exists\":false}],\"eventCategory\":[\"Management\",{\"exists\":false}],\"$or\":[{\"eventSource\":[\"config.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"PutEvaluations\"]}]},{\"eventSource\":[\"dynamodb.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"PutItem\",\"UpdateItem\",\"DeleteItem\",\"BatchWriteItem\",\"TransactWriteItems\"]}]},{\"eventSource\":[\"ec2.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"CreateNetworkInterfacePermission\",\"SharedSnapshotVolumeCreated\"]}]},{\"eventSource\":[\"ecr.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"InitiateLayerUpload\",\"UploadLayerPart\",\"CompleteLayerUpload\",\"PutImage\",\"BatchDeleteImage\"]}]},{\"eventSource\":[\"ecs.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"RunTask\",\"StopTask\",\"SubmitTaskStateChange\",\"SubmitContainerStateChange\",\"SubmitAttachmentStateChanges\",\"RegisterContainerInstance\"]}]},{\"eventSource\":[\"elasticfilesystem.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"NewClientConnection\"]}]},{\"eventSource\":[\"events.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"PutEvents\"]}]},{\"eventSource\":[\"glue.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"StartJobRun\",\"CreatePartition\",\"BatchCreatePartition\",\"UpdatePartition\"]}]},{\"eventSource\":[\"kinesis.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"PutRecord\",\"PutRecords\"]}]},{\"eventSource\":[\"kms.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"Encrypt\",\"Decrypt\",\"ReEncrypt\",\"Sign\",\"GenerateDataKey\",\"GenerateDataKeyWithoutPlaintext\"]}]},{\"eventSource\":[\"lambda.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"Invoke\"]}]},{\"eventSource\":[\"logs.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"CreateLogStream\",\"PutLogEvents\",\"StartQuery\",\"StopQuery\"]}]},{\"eventSource\":[\"monitoring.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"PutMetricData\"]}]},{\"eventSource\":[\"sqs.amazonaws.com\"],\"requestParameters\":{\"tags\":{\"kubenudge-canary-calls-2\":[{\"prefix\":\"fac5190f056c\"}]}}}]}}"
      schedule    = null
    }
    "kubenudge-prod-calls-3" = {
      description = "Successful write calls, as CloudTrail reports them"
      pattern     = "{\"source\":[{\"prefix\":\"aws.\"}],\"detail-type\":[\"AWS API Call via CloudTrail\",\"AWS Service Event via CloudTrail\"],\"detail\":{\"errorCode\":[{\"exists\":false}],\"eventCategory\":[\"Management\",{\"exists\":false}],\"$or\":[{\"eventSource\":[\"s3.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"PutObject\",\"CopyObject\",\"DeleteObject\",\"DeleteObjects\",\"UploadPart\",\"CompleteMultipartUpload\"]}]},{\"eventSource\":[\"sns.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"Publish\",\"PublishBatch\"]}]},{\"eventSource\":[\"sqs.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"SendMessage\",\"SendMessageBatch\",\"ReceiveMessage\",\"DeleteMessage\",\"DeleteMessageBatch\"]}],\"requestParameters\":{\"tags\":{\"kubenudge-canary\":[{\"exists\":false}]}}},{\"eventSource\":[\"ssm.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"UpdateInstanceInformation\",\"UpdateInstanceAssociationStatus\",\"PutInventory\",\"PutComplianceItems\",\"SendCommand\",\"StartSession\",\"TerminateSession\",\"CreateControlChannel\",\"OpenControlChannel\",\"CreateDataChannel\",\"OpenDataChannel\"]}]},{\"eventSource\":[\"states.amazonaws.com\"],\"eventName\":[{\"anything-but\":[\"StartExecution\",\"SendTaskHeartbeat\",\"SendTaskSuccess\",\"SendTaskFailure\"]}]},{\"eventSource\":[\"sqs.amazonaws.com\"],\"requestParameters\":{\"tags\":{\"kubenudge-canary-calls-3\":[{\"prefix\":\"fac5190f056c\"}]}}}]}}"
      schedule    = null
    }
    "kubenudge-prod-notices-1" = {
      description = "Changes that services report themselves"
      pattern     = "{\"$or\":[{\"source\":[\"aws.autoscaling\"],\"detail-type\":[\"EC2 Instance-launch Lifecycle Action\",\"EC2 Instance-terminate Lifecycle Action\",\"EC2 Instance Launch Successful\",\"EC2 Instance Launch Unsuccessful\",\"EC2 Instance Terminate Successful\",\"EC2 Instance Terminate Unsuccessful\",\"EC2 Auto Scaling Instance Refresh Succeeded\",\"EC2 Auto Scaling Instance Refresh Failed\",\"EC2 Auto Scaling Instance Refresh Cancelled\",\"EC2 Auto Scaling Instance Refresh Rollback Succeeded\",\"EC2 Auto Scaling Instance Refresh Rollback Failed\"]},{\"source\":[\"aws.ec2\"],\"detail-type\":[\"EC2 Instance State-change Notification\",\"EC2 Spot Instance Interruption Warning\",\"EC2 Instance Rebalance Recommendation\",\"EBS Volume Notification\",\"EBS Snapshot Notification\",\"EC2 AMI State Change\"]},{\"source\":[\"aws.ec2fleet\"],\"detail-type\":[\"EC2 Fleet State Change\"]},{\"source\":[\"aws.ecs\"],\"detail-type\":[\"ECS Deployment State Change\"]},{\"source\":[\"aws.eks\"],\"detail-type\":[\"EKS Addon Update Succeeded\",\"EKS Addon Update Failed\",\"EKS Addon Health Degraded\",\"EKS Addon Health Restored\"]},{\"source\":[\"aws.network-firewall\"],\"detail-type\":[\"Firewall Attachment Status Changed\",\"Firewall Transit Gateway Attachment Status Changed\"]},{\"source\":[\"aws.networkmanager\"],\"detail-type\":[\"Network Manager Policy Update\",\"Network Manager Segment Update\"]},{\"source\":[\"aws.elasticache\"],\"detail-type\":[\"Cache Created\",\"Cache Creation Failed\",\"Cache Updated\",\"Cache Update Failed\",\"Cache Deleted\",\"Snapshot Created\",\"Snapshot Creation Failed\"]},{\"source\":[\"aws.rds\"],\"detail-type\":[\"RDS DB Instance Event\",\"RDS DB Cluster Event\",\"RDS DB Parameter Group Event\",\"RDS DB Snapshot Event\",\"RDS DB Cluster Snapshot Event\",\"RDS DB Proxy Event\"]},{\"source\":[\"aws.es\"],\"detail-type\":[\"Amazon OpenSearch Service Software Update Notification\"]},{\"source\":[\"aws.kms\"],\"detail-type\":[\"KMS CMK Rotation\",\"KMS CMK Deletion\",\"KMS Imported Key Material Expiration\"]},{\"source\":[\"aws.sqs\"],\"detail\":{\"requestParameters\":{\"tags\":{\"kubenudge-canary-notices-1\":[{\"prefix\":\"fac5190f056c\"}]}}}}]}"
      schedule    = null
    }
    "kubenudge-prod-notices-2" = {
      description = "Changes that services report themselves"
      pattern     = "{\"$or\":[{\"source\":[\"aws.dms\"],\"detail-type\":[\"DMS Replication Instance State Change\",\"DMS Replication Instance Class State Change\",\"DMS Replication Instance Storage State Change\",\"DMS Replication Instance Patch State\",\"DMS Replication Instance Failover State\",\"DMS Replication Task State Change\"]},{\"source\":[\"aws.sagemaker\"],\"detail-type\":[\"SageMaker Endpoint State Change\",\"SageMaker Endpoint Deployment State Change\",\"SageMaker Notebook Instance State Change\"]},{\"source\":[\"aws.acm\"],\"detail-type\":[\"ACM Certificate Available\",\"ACM Certificate Expired\",\"ACM Certificate Revoked\",\"ACM Certificate Renewal Action Required\"]},{\"source\":[\"aws.apprunner\"],\"detail-type\":[\"AppRunner Service Status Change\",\"AppRunner Service Operation Status Change\"]},{\"source\":[\"aws.events\"],\"detail-type\":[\"Connection Authorized\",\"Connection Deauthorized\"]},{\"source\":[\"aws.medialive\"],\"detail-type\":[\"MediaLive Channel State Change\",\"MediaLive Multiplex State Change\"]},{\"source\":[\"aws.appconfig\"],\"detail-type\":[\"On Deployment Complete\",\"On Deployment Rolled Back\"]},{\"source\":[\"aws.cloudformation\"],\"detail-type\":[\"CloudFormation Stack Status Change\",\"CloudFormation StackSet Status Change\",\"CloudFormation StackSet StackInstance Status Change\"]},{\"source\":[\"aws.config\"],\"detail-type\":[\"Config Configuration Item Change\"]},{\"source\":[\"aws.dlm\"],\"detail-type\":[\"DLM Policy State Change\"]},{\"source\":[\"aws.health\"],\"detail-type\":[\"AWS Health Event\"]},{\"source\":[\"aws.imagebuilder\"],\"detail-type\":[\"EC2 Image Builder Image State Change\"]},{\"source\":[\"aws.ram\"],\"detail-type\":[\"Resource Sharing State Change\"]},{\"source\":[\"aws.ssm\"],\"detail-type\":[\"Parameter Store Change\",\"Parameter Store Policy Action\"]},{\"source\":[\"aws.tag\"],\"detail-type\":[\"Tag Change on Resource\"]},{\"source\":[\"aws.sqs\"],\"detail\":{\"requestParameters\":{\"tags\":{\"kubenudge-canary-notices-2\":[{\"prefix\":\"fac5190f056c\"}]}}}}]}"
      schedule    = null
    }
    "kubenudge-prod-heartbeat" = {
      description = "Shows that this account and region can reach kubenudge"
      pattern     = null
      schedule    = "rate(5 minutes)"
    }
  }
}
