terraform {
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = ">= 6.0" # The first version in which a resource can name its own region.
    }
  }
}

variable "regions" {
  description = "The regions in use. The one where IAM, Route 53 and CloudFront report is always added."
  type        = set(string)
}

variable "permissions_boundary_arn" {
  description = "The boundary of the module's roles."
  type        = string
  default     = null
}

data "aws_caller_identity" "this" {}

data "aws_partition" "this" {}

locals {
  account   = data.aws_caller_identity.this.account_id
  partition = data.aws_partition.this.partition
  hub_arn   = "arn:${local.partition}:events:${local.hub_region}:${var.hub_account}:event-bus/${local.hub_bus}"

  # The hub's own account and region are left out, because its stack has the same rules.
  regions = setsubtract(setunion(var.regions, local.global_regions), local.account == var.hub_account ? [local.hub_region] : [])

  regional_rules = {
    for pair in setproduct(local.regions, keys(local.rules)) :
    "${pair[0]}/${pair[1]}" => merge(local.rules[pair[1]], { region = pair[0], name = pair[1] })
  }
  regional_canaries = {
    for pair in setproduct(local.regions, keys(local.canary_tags)) :
    "${pair[0]}/${pair[1]}" => { region = pair[0], name = pair[1] }
  }
  rule_arns = [for name in keys(local.rules) : "arn:${local.partition}:events:*:${local.account}:rule/${name}"]
}

resource "aws_iam_role" "forward" {
  name                 = "${local.name}-forward"
  permissions_boundary = var.permissions_boundary_arn
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { Service = "events.amazonaws.com" }
      Action    = "sts:AssumeRole"
      Condition = { ArnLike = { "aws:SourceArn" = local.rule_arns } }
    }]
  })
}

resource "aws_iam_role_policy" "forward" {
  name = "forward"
  role = aws_iam_role.forward.id
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "events:PutEvents", Resource = local.hub_arn }]
  })
}

resource "aws_sqs_queue" "dead_letters" {
  for_each                  = local.regions
  region                    = each.key
  name                      = "${local.name}-forwarding-dead"
  message_retention_seconds = local.keep_seconds
  sqs_managed_sse_enabled   = true
  tags                      = merge(values(local.canary_tags)...) # So that the canaries never show as drift.
}

resource "aws_sqs_queue_policy" "dead_letters" {
  for_each  = local.regions
  region    = each.key
  queue_url = aws_sqs_queue.dead_letters[each.key].url
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Effect    = "Allow"
        Principal = { Service = "events.amazonaws.com" }
        Action    = "sqs:SendMessage"
        Resource  = aws_sqs_queue.dead_letters[each.key].arn
        Condition = { ArnLike = { "aws:SourceArn" = local.rule_arns } }
      },
      {
        Effect    = "Deny"
        Principal = "*"
        Action    = "sqs:*"
        Resource  = aws_sqs_queue.dead_letters[each.key].arn
        Condition = { Bool = { "aws:SecureTransport" = "false" } }
      },
    ]
  })
}

resource "aws_cloudwatch_event_rule" "forward" {
  for_each            = local.regional_rules
  region              = each.value.region
  name                = each.value.name
  description         = each.value.description
  event_pattern       = each.value.pattern
  schedule_expression = each.value.schedule
}

resource "aws_cloudwatch_event_target" "hub" {
  for_each   = local.regional_rules
  region     = each.value.region
  rule       = aws_cloudwatch_event_rule.forward[each.key].name
  target_id  = "hub"
  arn        = local.hub_arn
  role_arn   = aws_iam_role.forward.arn
  depends_on = [aws_iam_role_policy.forward, aws_sqs_queue_policy.dead_letters]

  dead_letter_config {
    arn = aws_sqs_queue.dead_letters[each.value.region].arn
  }
}

# The hub reads each region's event history through a role of its own. In its own account it needs none.
resource "aws_iam_role" "history" {
  for_each             = toset([for region in local.regions : region if var.read_history && local.account != var.hub_account])
  name                 = format(local.history_role, each.key)
  permissions_boundary = var.permissions_boundary_arn
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { AWS = "arn:${local.partition}:iam::${var.hub_account}:root" }
      Action    = "sts:AssumeRole"
      Condition = { ArnEquals = { "aws:PrincipalArn" = "arn:${local.partition}:iam::${var.hub_account}:role/${local.history_reader}" } }
    }]
  })
}

resource "aws_iam_role_policy" "history" {
  for_each = aws_iam_role.history
  name     = "history"
  role     = each.value.id
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "cloudtrail:LookupEvents"
      Resource  = "*"
      Condition = { StringEquals = { "aws:RequestedRegion" = each.key } }
    }]
  })
}

# A canary is a harmless write that reaches the hub through CloudTrail and one rule, and so shows that both are on.
resource "aws_iam_role" "canary" {
  name                 = "${local.name}-canary"
  permissions_boundary = var.permissions_boundary_arn
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { Service = "scheduler.amazonaws.com" }
      Action    = "sts:AssumeRole"
      Condition = { ArnLike = { "aws:SourceArn" = "arn:${local.partition}:scheduler:*:${local.account}:schedule-group/default" } }
    }]
  })
}

resource "aws_iam_role_policy" "canary" {
  name = "canary"
  role = aws_iam_role.canary.id
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect   = "Allow"
      Action   = "sqs:TagQueue"
      Resource = "arn:${local.partition}:sqs:*:${local.account}:${local.name}-forwarding-dead"
    }]
  })
}

resource "aws_scheduler_schedule" "canary" {
  for_each            = local.regional_canaries
  region              = each.value.region
  name                = each.value.name
  description         = local.canary.description
  schedule_expression = local.canary.schedule
  depends_on          = [aws_iam_role_policy.canary, aws_cloudwatch_event_target.hub]

  flexible_time_window {
    mode = "OFF"
  }

  target {
    arn      = "arn:${local.partition}:scheduler:::aws-sdk:sqs:tagQueue"
    role_arn = aws_iam_role.canary.arn
    input    = jsonencode({ QueueUrl = aws_sqs_queue.dead_letters[each.value.region].url, Tags = local.canary_tags[each.value.name] })

    # A canary that is not sent counts as lost, and starts a sweep.
    retry_policy {
      maximum_retry_attempts       = 2
      maximum_event_age_in_seconds = 120
    }
  }
}
