# One trail of write calls for all regions. Nothing reads its logs, so they soon expire.
locals {
  trail_region = local.global_regions[0]
  trail_only   = { ArnEquals = { "aws:SourceArn" = "arn:${local.partition}:cloudtrail:${local.trail_region}:${local.account}:trail/${local.name}" } }
}

resource "aws_s3_bucket" "trail" {
  region        = local.trail_region
  bucket_prefix = "${local.name}-"
}

resource "aws_s3_bucket_public_access_block" "trail" {
  region                  = local.trail_region
  bucket                  = aws_s3_bucket.trail.id
  block_public_acls       = true
  block_public_policy     = true
  ignore_public_acls      = true
  restrict_public_buckets = true
}

resource "aws_s3_bucket_lifecycle_configuration" "trail" {
  region = local.trail_region
  bucket = aws_s3_bucket.trail.id

  rule {
    id     = "expire"
    status = "Enabled"
    filter {}
    expiration {
      days = local.trail_log_days
    }
  }
}

resource "aws_s3_bucket_policy" "trail" {
  region = local.trail_region
  bucket = aws_s3_bucket.trail.id
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Effect    = "Allow"
        Principal = { Service = "cloudtrail.amazonaws.com" }
        Action    = "s3:GetBucketAcl"
        Resource  = aws_s3_bucket.trail.arn
        Condition = local.trail_only
      },
      {
        Effect    = "Allow"
        Principal = { Service = "cloudtrail.amazonaws.com" }
        Action    = "s3:PutObject"
        Resource  = "${aws_s3_bucket.trail.arn}/AWSLogs/${local.account}/*"
        Condition = local.trail_only
      },
      {
        Effect    = "Deny"
        Principal = "*"
        Action    = "s3:*"
        Resource  = [aws_s3_bucket.trail.arn, "${aws_s3_bucket.trail.arn}/*"]
        Condition = { Bool = { "aws:SecureTransport" = "false" } }
      },
    ]
  })
}

resource "aws_cloudtrail" "writes" {
  region                        = local.trail_region
  name                          = local.name
  s3_bucket_name                = aws_s3_bucket.trail.id
  is_multi_region_trail         = true
  include_global_service_events = true
  enable_log_file_validation    = true
  depends_on                    = [aws_s3_bucket_policy.trail]

  event_selector {
    read_write_type           = "WriteOnly"
    include_management_events = true
  }
}
