# Apply this, then copy the token and CA of the Secret kubenudge/kubenudge-token into Secrets Manager,
# as kubenudge/prod/CLUSTER: {"server": "https://...", "ca": "...", "token": "..."}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kubenudge
  labels:
    app.kubernetes.io/name: kubenudge
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - operations:
          - UPDATE
        apiGroups:
          - "*"
        apiVersions:
          - "*"
        resources:
          - "*/*"
  matchConditions:
    - name: by-kubenudge
      expression: request.userInfo.?username.orValue("") == "system:serviceaccount:kubenudge:kubenudge"
  variables:
    - name: fields
      expression: '(object.filter(key, !(key in oldObject) || oldObject[key] != object[key]) + oldObject.filter(key, !(key in object))).filter(key, !(request.resource.group == "coordination.k8s.io" && request.resource.resource == "leases" && request.name == "kubenudge" && request.namespace == "kubenudge" ? key in ["metadata","spec"] : key in ["metadata"]))'
    - name: metadata
      expression: (object.metadata.filter(key, !(key in oldObject.metadata) || oldObject.metadata[key] != object.metadata[key]) + oldObject.metadata.filter(key, !(key in object.metadata))).filter(key, !(key in ["annotations","managedFields"]))
    - name: annotations
      expression: '(object.metadata.?annotations.orValue({}).filter(key, !(key in oldObject.metadata.?annotations.orValue({})) || oldObject.metadata.?annotations.orValue({})[key] != object.metadata.?annotations.orValue({})[key]) + oldObject.metadata.?annotations.orValue({}).filter(key, !(key in object.metadata.?annotations.orValue({})))).filter(key, !(request.resource.group == "coordination.k8s.io" && request.resource.resource == "leases" && request.name == "kubenudge" && request.namespace == "kubenudge" ? key.startsWith("renewal.kubenudge.io/") : key in ["crossplane.io/reconcile-requested-at","kubenudge.io/reconcile-requested-at","reconcile.fluxcd.io/requestedAt","external-secrets.io/force-sync","crossplane.io/poll-interval"]))'
  validations:
    - expression: size(variables.fields) == 0
      messageExpression: '"kubenudge may not change " + string(variables.fields[0])'
      reason: Forbidden
    - expression: size(variables.metadata) == 0
      messageExpression: '"kubenudge may not change metadata." + string(variables.metadata[0])'
      reason: Forbidden
    - expression: size(variables.annotations) == 0
      messageExpression: '"kubenudge may not change the annotation " + string(variables.annotations[0])'
      reason: Forbidden
    - expression: oldObject.metadata.?annotations[?"crossplane.io/poll-interval"] == object.metadata.?annotations[?"crossplane.io/poll-interval"] || !oldObject.metadata.?annotations[?"crossplane.io/poll-interval"].hasValue() || oldObject.metadata.?annotations[?"crossplane.io/poll-interval"].value().matches("^([0-9]{1,2})h([0-9]{1,2})m([0-9]{1,2})s582ns$")
      message: kubenudge may not change a crossplane.io/poll-interval that someone else set
      reason: Forbidden
    - expression: oldObject.metadata.?annotations[?"crossplane.io/poll-interval"] == object.metadata.?annotations[?"crossplane.io/poll-interval"] || !object.metadata.?annotations[?"crossplane.io/poll-interval"].hasValue()
      message: kubenudge may not set crossplane.io/poll-interval, since its manifests were printed without --manage-polls
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kubenudge
  labels:
    app.kubernetes.io/name: kubenudge
spec:
  policyName: kubenudge
  validationActions:
    - Deny
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubenudge
  labels:
    app.kubernetes.io/name: kubenudge
rules:
  - apiGroups:
      - s3.services.k8s.aws
      - sqs.aws.upbound.io
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
      - patch
  - apiGroups:
      - aws.upbound.io
    resources:
      - clusterproviderconfigs
      - providerconfigs
    verbs:
      - list
  - apiGroups:
      - pkg.crossplane.io
    resources:
      - controllerconfigs
      - deploymentruntimeconfigs
      - imageconfigs
      - providers
    verbs:
      - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kubenudge
  labels:
    app.kubernetes.io/name: kubenudge
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kubenudge
subjects:
  - kind: ServiceAccount
    namespace: kubenudge
    name: kubenudge
---
apiVersion: v1
kind: Namespace
metadata:
  name: kubenudge
  labels:
    app.kubernetes.io/name: kubenudge
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kubenudge
  namespace: kubenudge
  labels:
    app.kubernetes.io/name: kubenudge
---
apiVersion: v1
kind: Secret
metadata:
  name: kubenudge-token
  namespace: kubenudge
  annotations:
    kubernetes.io/service-account.name: kubenudge
  labels:
    app.kubernetes.io/name: kubenudge
type: kubernetes.io/service-account-token
