# With `workers`.
report:
  description: Applies what the workers report from their clusters
  name: ${self:custom.prefix}-report
  handler: index.handler
  package: { artifact: "${self:custom.zipFolder}/report.zip" }
  role: !Sub ${ReportRole.Arn}
  dependsOn: [NudgeLambdaFunction]
  timeout: ${self:custom.timeouts.report}
  memorySize: 1024
  events: ${self:custom.reportTriggers} # Each worker's reports queue.
