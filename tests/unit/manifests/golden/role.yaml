# Apply this in the cluster's account and in eu-central-1. Then connect the cluster:
#   kubenudge connect NAME --eks arn:aws:eks:eu-central-1:111122223333:cluster/prod --role-arn arn:aws:iam::111122223333:role/kubenudge-cluster-prod --stage prod --region eu-west-1
AWSTemplateFormatVersion: "2010-09-09"
Description: Lets kubenudge reach one EKS cluster.
Resources:
  Role:
    Type: AWS::IAM::Role
    Properties:
      RoleName: kubenudge-cluster-prod
      Path: /
      Description: Lets kubenudge reach one EKS cluster.
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal:
              AWS:
                - arn:aws:iam::011122223333:root
            Action:
              - sts:AssumeRole
            Condition:
              ArnEquals:
                aws:PrincipalArn:
                  - arn:aws:iam::011122223333:role/kubenudge-prod-eu-west-1-nudge
                  - arn:aws:iam::011122223333:role/kubenudge-prod-eu-west-1-discover
                  - arn:aws:iam::011122223333:role/kubenudge-prod-eu-west-1-admin
      Policies:
        - PolicyName: describe-cluster
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: DescribeCluster
                Effect: Allow
                Action:
                  - eks:DescribeCluster
                Resource:
                  - arn:aws:eks:eu-central-1:111122223333:cluster/prod
  AccessEntry:
    Type: AWS::EKS::AccessEntry
    Properties:
      ClusterName: prod
      PrincipalArn:
        Fn::GetAtt:
          - Role
          - Arn
      Type: STANDARD
      KubernetesGroups:
        - kubenudge
Outputs:
  RoleArn:
    Description: For `kubenudge clusters add --role-arn`
    Value:
      Fn::GetAtt:
        - Role
        - Arn
