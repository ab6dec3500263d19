# Apply this in the cluster's account and in eu-central-1. Then connect the cluster:
#   kubenudge connect NAME --eks arn:aws:eks:eu-central-1:111122223333:cluster/prod --role-arn arn:aws:iam::111122223333:role/kubenudge-cluster-prod --stage prod --region eu-west-1
terraform {
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = ">= 6.0"
    }
  }
}

resource "aws_iam_role" "kubenudge" {
  name               = "kubenudge-cluster-prod"
  path               = "/"
  description        = "Lets kubenudge reach one EKS cluster."
  assume_role_policy = <<-JSON
    {
      "Version": "2012-10-17",
      "Statement": [
        {
          "Effect": "Allow",
          "Principal": {
            "AWS": [
              "arn:aws:iam::011122223333:root"
            ]
          },
          "Action": [
            "sts:AssumeRole"
          ],
          "Condition": {
            "ArnEquals": {
              "aws:PrincipalArn": [
                "arn:aws:iam::011122223333:role/kubenudge-prod-eu-west-1-nudge",
                "arn:aws:iam::011122223333:role/kubenudge-prod-eu-west-1-discover",
                "arn:aws:iam::011122223333:role/kubenudge-prod-eu-west-1-admin"
              ]
            }
          }
        }
      ]
    }
  JSON
}

resource "aws_iam_role_policy" "kubenudge" {
  name   = "describe-cluster"
  role   = aws_iam_role.kubenudge.id
  policy = <<-JSON
    {
      "Version": "2012-10-17",
      "Statement": [
        {
          "Sid": "DescribeCluster",
          "Effect": "Allow",
          "Action": [
            "eks:DescribeCluster"
          ],
          "Resource": [
            "arn:aws:eks:eu-central-1:111122223333:cluster/prod"
          ]
        }
      ]
    }
  JSON
}

resource "aws_eks_access_entry" "kubenudge" {
  region            = "eu-central-1"
  cluster_name      = "prod"
  principal_arn     = aws_iam_role.kubenudge.arn
  type              = "STANDARD"
  kubernetes_groups = ["kubenudge"]
}

output "role_arn" {
  value = aws_iam_role.kubenudge.arn
}
