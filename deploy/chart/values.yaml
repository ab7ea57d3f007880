# Namespaces to manage. Empty means all. A list also narrows the controller's
# rights to Roles in those namespaces, which must exist.
namespaces: []
# Namespaces to leave alone. kube-system, kube-public, kube-node-lease and the
# release's own namespace are skipped without being listed, as are OpenShift's.
excludeNamespaces: []
# Label selectors, such as team=shop. Namespaces and sources that do not match are left alone.
namespaceSelector: ""
sourceSelector: ""
# Also read the annotations of these tools: reloader, wave.
# `kubectl configrev migrate` prints the values that match an installation of either.
compat: []
# Annotations of Reloader's that its flags have renamed: the usual key, and yours.
compatKeys: {}
# Roll the readers of an optional source once it has been gone for the settle time.
rollOnDelete: false
# Roll a workload when the Secrets Store CSI driver rotates what its pods mount.
csi: false
# A Secret in the release's namespace whose keys slack, teams, googlechat and
# webhook hold the URLs to tell of rolls, failures, halts, undos and restores.
notifySecret: ""
# Manage Secrets too. With false the controller has no right on users' Secrets.
secrets: true
# Which ConfigMaps get revisions: all, or only those that a workload reads (referenced).
track: all
# Which workloads roll: all, or only those marked configrev.io/enabled=true (enabled).
workloads: all
# For a source with no updateMethod of its own:
# ignoreWhenShared, updateWhenShared, stagedWhenShared or never.
defaultUpdateMethod: ignoreWhenShared
# Protect every namespace that does not set configrev.io/protect itself.
protect: false
# The Prometheus that answers configrev.io/fail-when, such as http://prometheus.monitoring:9090.
prometheusURL: ""
# A Secret in the release's namespace with the credentials, headers and CA for that server. Its key
# http.yaml is Prometheus' own HTTP client configuration, and may name the other keys as files.
prometheusSecret: ""
# A ConfigMap in the release's namespace whose keys hold CAs, in PEM. They are trusted beside the
# public ones, for notifications, Prometheus and a proxy. A change needs a restart.
privateCAConfigMap: ""
# Run each workload's configrev.io/check before its roll. This grants the controller
# the rights to create and delete pods.
checks: false
# Left empty, the controller deletes a protected workload's failing pod that
# blocks an undo or a trial. true adds the stuck pod of any StatefulSet that
# was undone. false takes the right to delete pods away.
deleteStuckPods:
# Write the current version and the readers on each source, as annotations.
annotateSources: true
# Changes this close together make one roll.
settle: 2s
# How many config rolls may be in progress at once, across all namespaces. 0 is no limit.
maxConcurrentRolls: 0
# Custom workload kinds with a pod template at spec.template, as resource.group.
workloadKinds: []
argoRollouts:
  # Adds rollouts.argoproj.io to workloadKinds.
  enabled: false
deploymentConfigs:
  # Adds OpenShift's deploymentconfigs.apps.openshift.io to workloadKinds.
  enabled: false
# Log what would be done, and change nothing. Leaves out the webhooks and the
# admission policy too.
dryRun: false
# text or json.
logFormat: text
# More flags for the controller, such as -v=2.
extraArgs: []
# More variables, such as HTTPS_PROXY, and more volumes. Each is written as on a pod.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

webhook:
  # Without the webhooks, a release that changes image and config together may roll twice.
  enabled: true
  # Base URL of a controller that runs outside the cluster, such as https://10.0.0.5:9443.
  url: ""
  # A ConfigMap in the release's namespace. If it is named, the webhooks answer only
  # callers with a client certificate from a CA in its ca.crt. Give the API server one first.
  clientCAConfigMap: ""
  # Annotations of the MutatingWebhookConfiguration.
  annotations: {}
  certManager:
    # Have cert-manager issue the serving certificate, in place of the controller.
    enabled: false
    # An existing issuer (name, kind, group) that fills in ca.crt. Empty makes a private CA.
    issuerRef: {}

snapshots:
  # What points pods at their snapshots:
  #   policy   a MutatingAdmissionPolicy, which works while the controller is down
  #   webhook  the controller's pod webhook
  #   auto     policy where the cluster serves it, otherwise webhook
  #   none     nothing; pods mount the live sources
  mode: auto

image:
  repository: configrev
  # Defaults to the chart's appVersion.
  tag: ""
  # Takes precedence over the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One replica leads, and all of them serve the webhooks.
replicas: 2
podDisruptionBudget:
  enabled: true
resources:
  requests:
    cpu: 50m
    memory: 96Mi
  limits:
    # Also sets GOMEMLIMIT.
    memory: 512Mi

# For an API server that cannot reach pods, as on EKS with another CNI. Each replica then needs a node of its own.
hostNetwork: false
# Empty means ClusterFirstWithHostNet under hostNetwork, and Kubernetes' default otherwise.
dnsPolicy: ""
# The ports of the pod. A private GKE cluster lets the API server reach only 443 and 10250 by default.
ports:
  webhook: 9443
  metrics: 10280

podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
# Empty spreads the replicas over nodes where that is possible.
topologySpreadConstraints: []

# The image names a non-root user, so none is set here and OpenShift can choose its own.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

rbac:
  # Extend the built-in view, edit and admin roles to revisions and PrunePolicies.
  aggregate: true
  # Let every authenticated user read the controller's flags, as the plugin does. Some
  # clusters forbid that binding; bind the Role RELEASE-settings-reader yourself there.
  bindAuthenticated: true

networkPolicy:
  enabled: true
  # NetworkPolicy peers that may reach each port. Empty means any, since no
  # selector finds the API server on every cluster.
  webhookFrom: []
  metricsFrom: []
  # Egress rules. Empty leaves egress open. The controller calls the API server
  # and, where they are set, prometheusURL and the URLs in notifySecret.
  egress: []

# Both need the Prometheus Operator's CRDs. The labels are those that your Prometheus selects on.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
alerts:
  enabled: false
  labels: {}
  # How long a workload may run outdated config.
  staleSeconds: 3600
  # How many rolls in one namespace within ten minutes are too many.
  stormRolls: 100
# A Grafana dashboard, in a ConfigMap with the labels that your Grafana's sidecar selects on.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}
