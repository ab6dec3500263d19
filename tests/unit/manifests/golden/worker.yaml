# Attach the IAM policy kubenudge-prod-eu-west-1-worker-factory to arn:aws:iam::444455556666:role/factory-worker.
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
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::444455556666:role/factory-worker
  labels:
    app.kubernetes.io/name: kubenudge
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: kubenudge-worker
  namespace: kubenudge
  labels:
    app.kubernetes.io/name: kubenudge
data:
  start.cjs: |
    const parts = ["bundle.cjs.gz","../kubenudge-2/bundle.cjs.gz"].map((path) => require('node:fs').readFileSync(path));
    const code = require('node:zlib').gunzipSync(Buffer.concat(parts));
    require('node:vm').compileFunction(code.toString(), ['require'], { filename: 'bundle.cjs.gz' })(require);
  kubenudge.json: '{"workers":["factory"]}'
binaryData:
  bundle.cjs.gz: BUNDLE
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: kubenudge-worker-2
  namespace: kubenudge
  labels:
    app.kubernetes.io/name: kubenudge
binaryData:
  bundle.cjs.gz: BUNDLE
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kubenudge-worker
  namespace: kubenudge
  labels:
    app.kubernetes.io/name: kubenudge
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: kubenudge
      app.kubernetes.io/component: worker
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kubenudge
        app.kubernetes.io/component: worker
      annotations:
        kubenudge.io/program: BUNDLE
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      serviceAccountName: kubenudge
      terminationGracePeriodSeconds: 60
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: worker
          image: node:24.24.0-slim
          args:
            - --cluster=factory
            - --account=111122223333
            - --region=eu-west-1
            - --stage=prod
            - --health-address=$(POD_IP)
            - --health-port=8080
          env:
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: AWS_EC2_METADATA_DISABLED
              value: "true"
          envFrom:
            - secretRef:
                name: kubenudge-aws
                optional: true
          ports:
            - name: health
              containerPort: 8080
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 50m
              memory: 256Mi
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop:
                - ALL
          workingDir: /opt/kubenudge
          command:
            - node
            - start.cjs
          volumeMounts:
            - name: program
              mountPath: /opt/kubenudge
              readOnly: true
            - name: program-2
              mountPath: /opt/kubenudge-2
              readOnly: true
      volumes:
        - name: program
          configMap:
            name: kubenudge-worker
        - name: program-2
          configMap:
            name: kubenudge-worker-2
