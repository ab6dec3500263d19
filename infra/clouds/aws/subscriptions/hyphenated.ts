/**
 * The services whose names have hyphens, taken from IAM's service prefixes. Keys drop the hyphens, but a rule has to
 * spell an `eventSource` exactly.
 */
export const HYPHENATED_SERVICES: readonly string[] = `
  access-analyzer account-access acm-pca aco-automation action-recommendations agent-registry agentaccess-mcp
  airflow-serverless app-integrations application-autoscaling application-signals application-signals-mcp
  application-transformation appmesh-preview arc-region-switch arc-zonal-shift autoscaling-plans
  aws-external-anthropic aws-marketplace aws-marketplace-management aws-portal backup-gateway backup-search
  backup-storage bcm-dashboards bcm-data-exports bcm-pricing-calculator bcm-recommended-actions bedrock-agentcore
  bedrock-mantle bedrock-websearch cleanrooms-ml cloudfront-keyvaluestore cloudtrail-data codedeploy-commands-secure
  codeguru-profiler codeguru-reviewer codeguru-security codestar-connections codestar-notifications cognito-identity
  cognito-idp cognito-sync compute-optimizer connect-campaigns cost-optimization-hub customer-verification
  devops-guru docdb-elastic ds-data ec2-instance-connect ecr-public ecs-mcp eks-auth eks-mcp elemental-activations
  elemental-appliances-software elemental-inference elemental-support-cases elemental-support-content emr-containers
  emr-serverless execute-api finops-agent finspace-api geo-maps geo-places geo-routes health-agent identity-sync
  identitystore-auth inspector-scan inspector2-telemetry iot-device-tester iq-permission kafka-cluster kendra-ranking
  license-manager license-manager-linux-subscriptions license-manager-user-subscriptions managedblockchain-query
  mediapackage-vod medical-imaging migrationhub-orchestrator migrationhub-strategy neptune-db neptune-graph
  network-firewall network-security-director network-security-manager networkmanager-chat notifications-contacts
  nova-act opsworks-cm partnercentral-account-management payment-cryptography pca-connector-ad pca-connector-scep
  private-networks purchase-orders rds-data rds-db redshift-data redshift-serverless refactor-spaces
  resource-explorer resource-explorer-2 resource-groups route53-recovery-cluster route53-recovery-control-config
  route53-recovery-readiness s3-object-lambda s3-outposts sagemaker-data-science-assistant sagemaker-geospatial
  sagemaker-mlflow sagemaker-unified-studio-mcp security-ir sms-voice snow-device-management social-messaging
  ssm-contacts ssm-guiconnect ssm-incidents ssm-quicksetup ssm-sap sso-directory sso-oauth support-console
  timestream-influxdb transform-custom user-subscriptions vendor-insights verified-access vpc-lattice
  vpc-lattice-svcs waf-regional workspaces-instances workspaces-web
`
  .trim()
  .split(/\s+/);
