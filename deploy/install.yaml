# Generated from the Helm chart with its default values. DO NOT EDIT.
#
# kubectl delete -f on this file would delete the CRDs, and with them every
# revision and the snapshots that pods mount. Follow docs/install.md to uninstall.
apiVersion: v1
kind: Namespace
metadata:
  name: configrev-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
    helm.sh/resource-policy: keep
  name: configstatuses.configrev.io
spec:
  group: configrev.io
  names:
    categories:
    - configrev
    kind: ConfigStatus
    listKind: ConfigStatusList
    plural: configstatuses
    singular: configstatus
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .status.readyPods
      name: Ready
      type: string
    - jsonPath: .status.sources[0].source
      name: Source
      type: string
    - jsonPath: .status.sources[0].runs
      name: Runs
      type: string
    - jsonPath: .status.sources[0].present
      name: Present
      type: string
    - jsonPath: .status.sources[0].proven
      name: Proven
      priority: 1
      type: string
    - jsonPath: .status.since
      name: Since
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ConfigStatus says which config one workload runs, which it has proven, and how
          its trials of new config went. Only configrev writes it. It is named KIND-NAME
          after the workload, which owns it.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          status:
            default:
              observedGeneration: -1
            description: |-
              Until the status is written, the default tells tools that follow
              observedGeneration to wait for it.
            properties:
              check:
                description: Check is the workload's own check of content that it
                  has yet to roll to.
                properties:
                  contents:
                    items:
                      description: Content is one version of one source.
                      properties:
                        source:
                          description: Source is a name such as "configmap/app".
                          type: string
                        version:
                          type: string
                      required:
                      - source
                      - version
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  evidence:
                    description: Evidence is from the run that failed on the new content.
                    properties:
                      container:
                        type: string
                      exitCode:
                        description: ExitCode is that of the container's last run,
                          if one has ended.
                        format: int32
                        type: integer
                      message:
                        description: |-
                          Message is the end of the container's termination message. It may quote
                          config, so it is in no event, log or notification.
                        type: string
                      pod:
                        type: string
                      reason:
                        description: Reason is the kubelet's, such as OOMKilled or
                          CreateContainerConfigError.
                        type: string
                      restarts:
                        format: int32
                        type: integer
                    required:
                    - pod
                    type: object
                  phase:
                    description: CheckPhase is how far a check has come.
                    type: string
                  repeatAt:
                    description: RepeatAt is when a check that could not run is tried
                      again.
                    format: date-time
                    type: string
                  startedAt:
                    format: date-time
                    type: string
                  subject:
                    description: Subject is a hash of the command and the template
                      that the result holds for.
                    type: string
                  why:
                    description: Why explains a check that is Inconclusive.
                    type: string
                required:
                - contents
                - phase
                - startedAt
                - subject
                type: object
              conditions:
                description: |-
                  Conditions are Ready, Reconciling and Stalled. A workload that runs older
                  content than its source has is not Ready.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              deletedPod:
                description: |-
                  DeletedPod is the last pod that configrev deleted, until its replacement
                  has shown other config.
                properties:
                  at:
                    description: At is when that was decided.
                    format: date-time
                    type: string
                  name:
                    type: string
                  uid:
                    type: string
                required:
                - at
                - name
                - uid
                type: object
              failingNodes:
                description: |-
                  FailingNodes are nodes on which the workload's pods fail on proven config,
                  while others are healthy. A trial goes by the pods on the other nodes.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: set
              failingPods:
                description: |-
                  FailingPods are the pods that were failing on proven config. Their failure
                  is not put down to a later change.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: set
              failingSince:
                description: |-
                  FailingSince is set while the workload has no healthy pod, though its pods
                  have the config that it has proven.
                format: date-time
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation of the ConfigStatus
                  itself.
                format: int64
                type: integer
              readyPods:
                description: ReadyPods counts the pods that are ready and those that
                  are wanted, as in "2/3".
                type: string
              since:
                description: Since is when the workload came into that state.
                format: date-time
                type: string
              sources:
                description: |-
                  Sources has an item for each source that the workload reads. The one that
                  most needs attention comes first.
                items:
                  description: SourceStatus is how a workload stands with one ConfigMap
                    or Secret.
                  properties:
                    initial:
                      description: |-
                        Initial is the version that a new workload has been healthy on, while it
                        has proven none. An edit that fails goes back to it.
                      type: string
                    newPods:
                      description: |-
                        NewPods is the version whose snapshot a new pod is given at admission, if
                        its template names none. Without it, such a pod reads the source itself.
                      type: string
                    podsFailedOn:
                      description: |-
                        PodsFailedOn is set once a pod has read the present version from the source
                        itself, before its template was rolled for it, and has failed.
                      enum:
                      - Present
                      - Both
                      type: string
                    present:
                      description: Present is the version that the source holds.
                      type: string
                    proven:
                      description: Proven is the version on which the workload's pods
                        last stayed healthy for a bake.
                      type: string
                    replaces:
                      description: |-
                        Replaces is the version that the template ran when protection began, if new
                        pods were already getting another one, which then became Proven.
                      type: string
                    runs:
                      description: Runs is the version that the workload's template
                        runs.
                      type: string
                    source:
                      description: Source is a name such as "configmap/app".
                      type: string
                    state:
                      description: State is Quarantined, or else the word that `kubectl
                        configrev status` shows.
                      type: string
                    why:
                      description: Why explains the state.
                      type: string
                  required:
                  - source
                  - state
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              startupSeconds:
                description: StartupSeconds is how long a pod on proven config took
                  to become ready.
                format: int32
                type: integer
              state:
                description: State is that of the first of the Sources.
                type: string
              trial:
                description: Trial is the trial that is open.
                properties:
                  blameless:
                    description: |-
                      Blameless means that the workload was failing before, so a failure says
                      nothing about the Contents.
                    type: boolean
                  cause:
                    description: TrialCause is what brought a workload onto content
                      that it has not proven.
                    type: string
                  contents:
                    description: Contents are on trial together.
                    items:
                      description: Content is one version of one source.
                      properties:
                        source:
                          description: Source is a name such as "configmap/app".
                          type: string
                        version:
                          type: string
                      required:
                      - source
                      - version
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  endedAt:
                    format: date-time
                    type: string
                  failure:
                    description: Failure is why a trial failed. It keeps the evidence
                      after the pod is gone.
                    properties:
                      at:
                        format: date-time
                        type: string
                      elsewhere:
                        description: Elsewhere means that it was another workload
                          that failed on the content.
                        type: boolean
                      evidence:
                        description: Evidence is what a pod's status said of the container
                          that failed.
                        properties:
                          container:
                            type: string
                          exitCode:
                            description: ExitCode is that of the container's last
                              run, if one has ended.
                            format: int32
                            type: integer
                          message:
                            description: |-
                              Message is the end of the container's termination message. It may quote
                              config, so it is in no event, log or notification.
                            type: string
                          pod:
                            type: string
                          reason:
                            description: Reason is the kubelet's, such as OOMKilled
                              or CreateContainerConfigError.
                            type: string
                          restarts:
                            format: int32
                            type: integer
                        required:
                        - pod
                        type: object
                      overtaken:
                        description: |-
                          Overtaken means that the pods read a source itself, and that it had changed
                          again. They may have failed on either content, so no Secret is quarantined.
                        type: boolean
                      summary:
                        description: Summary is a clause, such as "made no progress
                          in time".
                        type: string
                    required:
                    - at
                    - summary
                    type: object
                  healthySince:
                    description: |-
                      HealthySince is when the bake began: since then some of the new pods have
                      been healthy, and none has failed.
                    format: date-time
                    type: string
                  lastExit:
                    description: LastExit is about a container that has exited, while
                      that has not failed the trial.
                    properties:
                      container:
                        type: string
                      exitCode:
                        description: ExitCode is that of the container's last run,
                          if one has ended.
                        format: int32
                        type: integer
                      message:
                        description: |-
                          Message is the end of the container's termination message. It may quote
                          config, so it is in no event, log or notification.
                        type: string
                      pod:
                        type: string
                      reason:
                        description: Reason is the kubelet's, such as OOMKilled or
                          CreateContainerConfigError.
                        type: string
                      restarts:
                        format: int32
                        type: integer
                    required:
                    - pod
                    type: object
                  outcome:
                    description: TrialOutcome is how a trial has ended.
                    type: string
                  phase:
                    description: Phase is empty once the trial has an Outcome.
                    type: string
                  queryWasClear:
                    description: |-
                      QueryWasClear means that the fail-when query has returned no series at some
                      time in this trial. Only then does a series fail it.
                    type: boolean
                  startedAt:
                    format: date-time
                    type: string
                  takenBackTo:
                    description: TakenBackTo is what the workload was sent to after
                      the Failure.
                    items:
                      description: Content is one version of one source.
                      properties:
                        source:
                          description: Source is a name such as "configmap/app".
                          type: string
                        version:
                          type: string
                      required:
                      - source
                      - version
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - cause
                - contents
                - startedAt
                type: object
              trials:
                description: Trials are the last ten that have ended, oldest first.
                items:
                  description: Trial is a workload's roll onto content that it has
                    not proven, up to the end of the bake.
                  properties:
                    blameless:
                      description: |-
                        Blameless means that the workload was failing before, so a failure says
                        nothing about the Contents.
                      type: boolean
                    cause:
                      description: TrialCause is what brought a workload onto content
                        that it has not proven.
                      type: string
                    contents:
                      description: Contents are on trial together.
                      items:
                        description: Content is one version of one source.
                        properties:
                          source:
                            description: Source is a name such as "configmap/app".
                            type: string
                          version:
                            type: string
                        required:
                        - source
                        - version
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    endedAt:
                      format: date-time
                      type: string
                    failure:
                      description: Failure is why a trial failed. It keeps the evidence
                        after the pod is gone.
                      properties:
                        at:
                          format: date-time
                          type: string
                        elsewhere:
                          description: Elsewhere means that it was another workload
                            that failed on the content.
                          type: boolean
                        evidence:
                          description: Evidence is what a pod's status said of the
                            container that failed.
                          properties:
                            container:
                              type: string
                            exitCode:
                              description: ExitCode is that of the container's last
                                run, if one has ended.
                              format: int32
                              type: integer
                            message:
                              description: |-
                                Message is the end of the container's termination message. It may quote
                                config, so it is in no event, log or notification.
                              type: string
                            pod:
                              type: string
                            reason:
                              description: Reason is the kubelet's, such as OOMKilled
                                or CreateContainerConfigError.
                              type: string
                            restarts:
                              format: int32
                              type: integer
                          required:
                          - pod
                          type: object
                        overtaken:
                          description: |-
                            Overtaken means that the pods read a source itself, and that it had changed
                            again. They may have failed on either content, so no Secret is quarantined.
                          type: boolean
                        summary:
                          description: Summary is a clause, such as "made no progress
                            in time".
                          type: string
                      required:
                      - at
                      - summary
                      type: object
                    healthySince:
                      description: |-
                        HealthySince is when the bake began: since then some of the new pods have
                        been healthy, and none has failed.
                      format: date-time
                      type: string
                    lastExit:
                      description: LastExit is about a container that has exited,
                        while that has not failed the trial.
                      properties:
                        container:
                          type: string
                        exitCode:
                          description: ExitCode is that of the container's last run,
                            if one has ended.
                          format: int32
                          type: integer
                        message:
                          description: |-
                            Message is the end of the container's termination message. It may quote
                            config, so it is in no event, log or notification.
                          type: string
                        pod:
                          type: string
                        reason:
                          description: Reason is the kubelet's, such as OOMKilled
                            or CreateContainerConfigError.
                          type: string
                        restarts:
                          format: int32
                          type: integer
                      required:
                      - pod
                      type: object
                    outcome:
                      description: TrialOutcome is how a trial has ended.
                      type: string
                    phase:
                      description: Phase is empty once the trial has an Outcome.
                      type: string
                    queryWasClear:
                      description: |-
                        QueryWasClear means that the fail-when query has returned no series at some
                        time in this trial. Only then does a series fail it.
                      type: boolean
                    startedAt:
                      format: date-time
                      type: string
                    takenBackTo:
                      description: TakenBackTo is what the workload was sent to after
                        the Failure.
                      items:
                        description: Content is one version of one source.
                        properties:
                          source:
                            description: Source is a name such as "configmap/app".
                            type: string
                          version:
                            type: string
                        required:
                        - source
                        - version
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - cause
                  - contents
                  - startedAt
                  type: object
                maxItems: 10
                type: array
                x-kubernetes-list-type: atomic
              workloadGeneration:
                description: WorkloadGeneration is the generation of the workload
                  that this is about.
                format: int64
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
    helm.sh/resource-policy: keep
  name: prunepolicies.configrev.io
spec:
  group: configrev.io
  names:
    categories:
    - configrev
    kind: PrunePolicy
    listKind: PrunePolicyList
    plural: prunepolicies
    singular: prunepolicy
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.suffix
      name: Suffix
      type: string
    - jsonPath: .spec.keep
      name: Keep
      type: integer
    - jsonPath: .spec.dryRun
      name: Dry-Run
      type: boolean
    - jsonPath: .status.keptCount
      name: Kept
      type: integer
    - jsonPath: .status.prunedCount
      name: Pruned
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .spec.prefixes
      name: Prefixes
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          PrunePolicy deletes old revisions that other tools made in its namespace. A
          family is one kind and one prefix. Each family keeps its newest members, and
          every member that something still names.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: PrunePolicySpec selects the families and says how much of
              each to keep.
            properties:
              dryRun:
                default: false
                description: DryRun reports in the status what would be pruned, and
                  deletes nothing.
                type: boolean
              gracePeriod:
                default: 5m
                description: |-
                  GracePeriod is how long a member must be unused before it is deleted.
                  A restart of the controller starts it again.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a duration that is not negative, such as 30s, 5m
                    or 24h
                  rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$')
                    && duration(self) >= duration('0s')
              keep:
                default: 5
                description: Keep is how many of its newest members each family keeps,
                  used or not.
                format: int32
                minimum: 1
                type: integer
              kinds:
                default:
                - ConfigMap
                - Secret
                description: Kinds are the kinds to prune. The default is both.
                items:
                  description: MemberKind is a kind of object that a policy can prune.
                  enum:
                  - ConfigMap
                  - Secret
                  type: string
                maxItems: 2
                minItems: 1
                type: array
                x-kubernetes-list-type: set
              podSelector:
                description: |-
                  PodSelector selects pods whose revision label says which member they run.
                  Every member at or above the lowest of them stays, and keep counts below it.
                  Nothing is pruned while no pod matches, or one has no positive number there.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          pattern: ^([a-z0-9][-a-z0-9.]*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: each operator must be In or NotIn with values, or Exists
                    or DoesNotExist without
                  rule: '!has(self.matchExpressions) || self.matchExpressions.all(e,
                    e.operator in [''In'', ''NotIn''] ? has(e.values) && size(e.values)
                    > 0 : e.operator in [''Exists'', ''DoesNotExist''] && (!has(e.values)
                    || size(e.values) == 0))'
                - message: each key of matchLabels must be a label key
                  rule: '!has(self.matchLabels) || self.matchLabels.all(k, k.matches(''^([a-z0-9][-a-z0-9.]*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$''))'
              prefixes:
                description: |-
                  Prefixes are the starts of the members' names, such as "revision-status-".
                  The whole rest of a name must be the suffix.
                items:
                  maxLength: 252
                  minLength: 1
                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?\.)*([a-z0-9][-a-z0-9]*)?$
                  type: string
                maxItems: 64
                minItems: 1
                type: array
                x-kubernetes-list-type: set
              revisionLabel:
                default: revision
                description: RevisionLabel is the key of the label that holds a selected
                  pod's revision number.
                maxLength: 317
                type: string
                x-kubernetes-validations:
                - message: must be a label key, such as revision or example.com/revision
                  rule: self.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                    && self.indexOf('/') <= 253
              suffix:
                default: Number
                description: Suffix is Number, or Hash for the names that kustomize
                  generates.
                enum:
                - Number
                - Hash
                type: string
            required:
            - prefixes
            type: object
            x-kubernetes-validations:
            - fieldPath: .podSelector
              message: needs suffix Number, because hashes have no order to compare
                a pod's revision with
              rule: '!has(self.podSelector) || self.suffix == ''Number'''
          status:
            description: PrunePolicyStatus says what was pruned, what is kept, and
              why.
            properties:
              conditions:
                description: Conditions holds Ready, which says whether the policy
                  is being applied.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              kept:
                description: Kept lists up to 50 of the members that stay.
                items:
                  description: Member is one object of a family, with the reason for
                    its fate.
                  properties:
                    kind:
                      description: Kind is ConfigMap or Secret.
                      enum:
                      - ConfigMap
                      - Secret
                      type: string
                    message:
                      description: Message explains the reason, for example by naming
                        what uses the member.
                      type: string
                    name:
                      description: Name is the object's name.
                      type: string
                    reason:
                      description: Reason is why it was pruned or kept, as one CamelCase
                        word.
                      type: string
                  required:
                  - kind
                  - name
                  - reason
                  type: object
                maxItems: 50
                type: array
                x-kubernetes-list-type: atomic
              keptCount:
                description: KeptCount is how many members stay.
                format: int32
                type: integer
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              pruned:
                description: Pruned lists up to 50 of the members that were deleted,
                  or in a dry run would be.
                items:
                  description: Member is one object of a family, with the reason for
                    its fate.
                  properties:
                    kind:
                      description: Kind is ConfigMap or Secret.
                      enum:
                      - ConfigMap
                      - Secret
                      type: string
                    message:
                      description: Message explains the reason, for example by naming
                        what uses the member.
                      type: string
                    name:
                      description: Name is the object's name.
                      type: string
                    reason:
                      description: Reason is why it was pruned or kept, as one CamelCase
                        word.
                      type: string
                  required:
                  - kind
                  - name
                  - reason
                  type: object
                maxItems: 50
                type: array
                x-kubernetes-list-type: atomic
              prunedCount:
                description: PrunedCount is how many members were deleted, or in a
                  dry run would be.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
    helm.sh/resource-policy: keep
  name: customconfigmaps.configurator.gopaddle.io
spec:
  group: configurator.gopaddle.io
  names:
    categories:
    - configrev
    kind: CustomConfigMap
    listKind: CustomConfigMapList
    plural: customconfigmaps
    shortNames:
    - ccm
    singular: customconfigmap
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.configMapName
      name: Source
      type: string
    - jsonPath: .metadata.annotations.customConfigMapVersion
      name: Version
      type: string
    - jsonPath: .metadata.labels.current
      name: Current
      type: string
    - jsonPath: .metadata.labels.latest
      name: Latest
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          CustomConfigMap is one content of a ConfigMap. It lives as long as a workload,
          a rollout history entry or the ConfigMap itself needs it.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: |-
              CustomConfigMapSpec is the recorded content. It is immutable. Content that is
              too large for a custom resource is kept in the revision's snapshot instead.
            properties:
              binaryData:
                additionalProperties:
                  pattern: ^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$
                  type: string
                description: BinaryData is the source's binaryData.
                type: object
              configMapName:
                description: ConfigMapName names the source, in the revision's own
                  namespace.
                maxLength: 253
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: is immutable
                  rule: self == oldSelf
              data:
                additionalProperties:
                  type: string
                description: Data is the source's data.
                type: object
            required:
            - configMapName
            type: object
            x-kubernetes-validations:
            - fieldPath: .data
              message: is immutable
              rule: 'has(self.data) && size(self.data) > 0 ? has(oldSelf.data) &&
                self.data == oldSelf.data : !has(oldSelf.data) || size(oldSelf.data)
                == 0'
            - fieldPath: .binaryData
              message: is immutable
              rule: 'has(self.binaryData) && size(self.binaryData) > 0 ? has(oldSelf.binaryData)
                && self.binaryData == oldSelf.binaryData : !has(oldSelf.binaryData)
                || size(oldSelf.binaryData) == 0'
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
    helm.sh/resource-policy: keep
  name: customsecrets.configurator.gopaddle.io
spec:
  group: configurator.gopaddle.io
  names:
    categories:
    - configrev
    kind: CustomSecret
    listKind: CustomSecretList
    plural: customsecrets
    shortNames:
    - ccs
    singular: customsecret
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.secretName
      name: Source
      type: string
    - jsonPath: .metadata.annotations.customSecretVersion
      name: Version
      type: string
    - jsonPath: .metadata.labels.current
      name: Current
      type: string
    - jsonPath: .metadata.labels.latest
      name: Latest
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          CustomSecret stands for one content of a Secret. The content itself is kept
          in a snapshot, which is a Secret that this revision owns.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: |-
              CustomSecretSpec names the source. It is immutable, except that the content
              which Configurator stored here may be dropped.
            properties:
              data:
                additionalProperties:
                  pattern: ^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$
                  type: string
                description: Data is content that Configurator stored. configrev moves
                  it to the snapshot.
                type: object
              secretAnnotations:
                additionalProperties:
                  type: string
                description: |-
                  SecretAnnotations are the source's annotations as Configurator stored them.
                  They can hold the whole Secret, so configrev drops them.
                type: object
              secretName:
                description: SecretName names the source, in the revision's own namespace.
                maxLength: 253
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: is immutable
                  rule: self == oldSelf
              stringData:
                additionalProperties:
                  type: string
                description: StringData is content that Configurator stored. configrev
                  moves it to the snapshot.
                type: object
              type:
                description: Type is the source's type.
                type: string
            required:
            - secretName
            type: object
            x-kubernetes-validations:
            - fieldPath: .type
              message: is immutable
              rule: 'has(self.type) ? has(oldSelf.type) && self.type == oldSelf.type
                : !has(oldSelf.type) || size(oldSelf.type) == 0'
            - fieldPath: .data
              message: is immutable, and may only be dropped whole
              rule: '!has(self.data) || size(self.data) == 0 || has(oldSelf.data)
                && self.data == oldSelf.data'
            - fieldPath: .stringData
              message: is immutable, and may only be dropped whole
              rule: '!has(self.stringData) || size(self.stringData) == 0 || has(oldSelf.stringData)
                && self.stringData == oldSelf.stringData'
            - fieldPath: .secretAnnotations
              message: is immutable, and may only be dropped whole
              rule: '!has(self.secretAnnotations) || size(self.secretAnnotations)
                == 0 || has(oldSelf.secretAnnotations) && self.secretAnnotations ==
                oldSelf.secretAnnotations'
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: configrev
  namespace: "configrev-system"
  labels:
    app.kubernetes.io/name: configrev
    app.kubernetes.io/instance: "configrev"
    app.kubernetes.io/version: "v0.1.0"
    app.kubernetes.io/managed-by: kubectl
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: configrev
      app.kubernetes.io/instance: "configrev"
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: 10280
    - ports:
        - port: 9443
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: configrev
  namespace: "configrev-system"
  labels:
    app.kubernetes.io/name: configrev
    app.kubernetes.io/instance: "configrev"
    app.kubernetes.io/version: "v0.1.0"
    app.kubernetes.io/managed-by: kubectl
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: configrev
      app.kubernetes.io/instance: "configrev"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: configrev
  namespace: "configrev-system"
  labels:
    app.kubernetes.io/name: configrev
    app.kubernetes.io/instance: "configrev"
    app.kubernetes.io/version: "v0.1.0"
    app.kubernetes.io/managed-by: kubectl
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: configrev
  labels:
    app.kubernetes.io/name: configrev
    app.kubernetes.io/instance: "configrev"
    app.kubernetes.io/version: "v0.1.0"
    app.kubernetes.io/managed-by: kubectl
rules:
  # Sources are read, annotated and restored. Snapshots are made and pruned.
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [configurator.gopaddle.io]
    resources: [customconfigmaps, customsecrets]
    verbs: [get, list, watch, create, patch, delete]
  # Workloads are stamped. Their history records what an adopted workload runs.
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets, replicasets, controllerrevisions]
    verbs: [get, list, watch, patch]
  # Whatever can name a ConfigMap or Secret is consulted before one is pruned.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, delete]
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [list, watch]
  - apiGroups: [configrev.io]
    resources: [prunepolicies]
    verbs: [get, list, watch]
  - apiGroups: [configrev.io]
    resources: [prunepolicies/status]
    verbs: [patch]
  # A protected workload's ConfigStatus holds what it has proven.
  - apiGroups: [configrev.io]
    resources: [configstatuses]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [configrev.io]
    resources: [configstatuses/status]
    verbs: [update]
  - apiGroups: [""]
    resources: [events]
    verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: configrev-cluster
  labels:
    app.kubernetes.io/name: configrev
    app.kubernetes.io/instance: "configrev"
    app.kubernetes.io/version: "v0.1.0"
    app.kubernetes.io/managed-by: kubectl
    # Releases that share the cluster find each other by this.
    configrev.io/release-namespace: "configrev-system"
rules:
  # A namespace can opt in or out by label or annotation.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  # The controller publishes its CA bundle.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [configrev]
    verbs: [get, list, watch, patch]
  # Callers of /metrics and /debug are checked with the API server.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: configrev-metrics-reader
  labels:
    app.kubernetes.io/name: configrev
    app.kubernetes.io/instance: "configrev"
    app.kubernetes.io/version: "v0.1.0"
    app.kubernetes.io/managed-by: kubectl
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
---
# CustomSecrets are left out: those that Configurator made hold Secret content.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: configrev-view
  labels:
    app.kubernetes.io/name: configrev
    app.kubernetes.io/instance: "configrev"
    app.kubernetes.io/version: "v0.1.0"
    app.kubernetes.io/managed-by: kubectl
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [configurator.gopaddle.io]
    resources: [customconfigmaps]
    verbs: [get, list, watch]
  - apiGroups: [configrev.io]
    resources: [prunepolicies, configstatuses]
    verbs: [get, list, watch]
---
# A PrunePolicy can delete Secrets, which edit and admin may do already.
# Only the controller creates revisions, and only it writes a ConfigStatus.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: configrev-edit
  labels:
    app.kubernetes.io/name: configrev
    app.kubernetes.io/instance: "configrev"
    app.kubernetes.io/version: "v0.1.0"
    app.kubernetes.io/managed-by: kubectl
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [configurator.gopaddle.io]
    resources: [customconfigmaps, customsecrets]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [configrev.io]
    resources: [prunepolicies]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [configrev.io]
    resources: [configstatuses]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: configrev
  labels:
    app.kubernetes.io/name: configrev
    app.kubernetes.io/instance: "configrev"
    app.kubernetes.io/version: "v0.1.0"
    app.kubernetes.io/managed-by: kubectl
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: configrev
subjects:
  - kind: ServiceAccount
    name: configrev
    namespace: "configrev-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: configrev-cluster
  labels:
    app.kubernetes.io/name: configrev
    app.kubernetes.io/instance: "configrev"
    app.kubernetes.io/version: "v0.1.0"
    app.kubernetes.io/managed-by: kubectl
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: configrev-cluster
subjects:
  - kind: ServiceAccount
    name: configrev
    namespace: "configrev-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: configrev-self
  namespace: "configrev-system"
  labels:
    app.kubernetes.io/name: configrev
    app.kubernetes.io/instance: "configrev"
    app.kubernetes.io/version: "v0.1.0"
    app.kubernetes.io/managed-by: kubectl
rules:
  # RBAC cannot limit create by name, so each object takes two rules.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [configrev]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [configrev-settings]
    verbs: [get, patch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [configrev-ca]
    verbs: [get, list, watch, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
# The kubectl plugin reads the controller's settings, so as to decide as it does.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: configrev-settings-reader
  namespace: "configrev-system"
  labels:
    app.kubernetes.io/name: configrev
    app.kubernetes.io/instance: "configrev"
    app.kubernetes.io/version: "v0.1.0"
    app.kubernetes.io/managed-by: kubectl
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [configrev-settings]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: configrev-self
  namespace: "configrev-system"
  labels:
    app.kubernetes.io/name: configrev
    app.kubernetes.io/instance: "configrev"
    app.kubernetes.io/version: "v0.1.0"
    app.kubernetes.io/managed-by: kubectl
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: configrev-self
subjects:
  - kind: ServiceAccount
    name: configrev
    namespace: "configrev-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: configrev-settings-reader
  namespace: "configrev-system"
  labels:
    app.kubernetes.io/name: configrev
    app.kubernetes.io/instance: "configrev"
    app.kubernetes.io/version: "v0.1.0"
    app.kubernetes.io/managed-by: kubectl
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: configrev-settings-reader
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: system:authenticated
---
apiVersion: v1
kind: Service
metadata:
  name: configrev
  namespace: "configrev-system"
  labels:
    app.kubernetes.io/name: configrev
    app.kubernetes.io/instance: "configrev"
    app.kubernetes.io/version: "v0.1.0"
    app.kubernetes.io/managed-by: kubectl
spec:
  selector:
    app.kubernetes.io/name: configrev
    app.kubernetes.io/instance: "configrev"
  ports:
    - name: metrics
      port: 10280
      targetPort: metrics
    - name: webhook
      port: 443
      targetPort: webhook
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: configrev
  namespace: "configrev-system"
  labels:
    app.kubernetes.io/name: configrev
    app.kubernetes.io/instance: "configrev"
    app.kubernetes.io/version: "v0.1.0"
    app.kubernetes.io/managed-by: kubectl
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: configrev
      app.kubernetes.io/instance: "configrev"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: configrev
        app.kubernetes.io/managed-by: kubectl
        app.kubernetes.io/name: configrev
        app.kubernetes.io/version: v0.1.0
    spec:
      serviceAccountName: configrev
      containers:
        - name: controller
          image: "configrev:v0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - --namespace=configrev-system
            - --release=configrev
            - --leader-elect=true
            - --leader-elect-resource-name=configrev
            - --secure-port=10280
            - --webhook-port=9443
            - --secrets=true
            - --track=all
            - --workloads=all
            - --default-update-method=ignoreWhenShared
            - --annotate-sources=true
            - --snapshot-delivery=true
            - --settle=2s
            - --logging-format=text
          env:
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef:
                  resource: limits.memory
                  divisor: "1"
          ports:
            - name: metrics
              containerPort: 10280
            - name: webhook
              containerPort: 9443
          # The port opens after a check of the rights in each namespace.
          startupProbe:
            httpGet: {path: /healthz, port: metrics, scheme: HTTPS}
            timeoutSeconds: 5
            periodSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: metrics, scheme: HTTPS}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics, scheme: HTTPS}
            timeoutSeconds: 5
            periodSeconds: 5
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 50m
              memory: 96Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: configrev
              app.kubernetes.io/instance: "configrev"
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: configrev
  labels:
    app.kubernetes.io/name: configrev
    app.kubernetes.io/instance: "configrev"
    app.kubernetes.io/version: "v0.1.0"
    app.kubernetes.io/managed-by: kubectl
webhooks:
  - name: workloads.configrev.io
    admissionReviewVersions: [v1]
    failurePolicy: Ignore
    timeoutSeconds: 2
    sideEffects: NoneOnDryRun
    # A later webhook may turn the template back into the stored one, and the stamps must then go back too.
    reinvocationPolicy: IfNeeded
    clientConfig:
      service:
        name: configrev
        namespace: "configrev-system"
        path: /workloads
        port: 443
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - configrev-system
    matchConditions:
      - name: not-from-configrev
        expression: request.userInfo.username != 'system:serviceaccount:configrev-system:configrev'
    rules:
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments, statefulsets, daemonsets]
        operations: [CREATE, UPDATE]
        scope: Namespaced
  - name: pods.configrev.io
    admissionReviewVersions: [v1]
    failurePolicy: Ignore
    timeoutSeconds: 2
    sideEffects: None
    # A sidecar that another webhook adds afterwards gets the same snapshots.
    reinvocationPolicy: IfNeeded
    clientConfig:
      service:
        name: configrev
        namespace: "configrev-system"
        path: /pods
        port: 443
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - configrev-system
    # The controller reads the value, in any case.
    objectSelector:
      matchExpressions:
        - key: configrev.io/delivery
          operator: Exists
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [CREATE]
        scope: Namespaced
  - name: protected-pods.configrev.io
    admissionReviewVersions: [v1]
    failurePolicy: Ignore
    timeoutSeconds: 2
    sideEffects: None
    reinvocationPolicy: IfNeeded
    clientConfig:
      service:
        name: configrev
        namespace: "configrev-system"
        path: /pods
        port: 443
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - configrev-system
      - key: configrev.io/protect
        operator: In
        values:
        - "true"
        - "True"
        - "TRUE"
    # The webhook above sends those that have the label.
    objectSelector:
      matchExpressions:
        - {key: configrev.io/delivery, operator: DoesNotExist}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [CREATE]
        scope: Namespaced
  - name: validate-sources.configrev.io
    admissionReviewVersions: [v1]
    failurePolicy: Ignore
    timeoutSeconds: 2
    sideEffects: NoneOnDryRun
    clientConfig:
      service:
        name: configrev
        namespace: "configrev-system"
        path: /sources
        port: 443
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - configrev-system
    objectSelector:
      matchExpressions:
        - {key: configrev.io/validate, operator: In, values: [deny, Deny, DENY]}
    matchConditions:
      - name: not-from-configrev
        expression: request.userInfo.username != 'system:serviceaccount:configrev-system:configrev'
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [configmaps, secrets]
        operations: [UPDATE]
        scope: Namespaced
  - name: validate-namespaces.configrev.io
    admissionReviewVersions: [v1]
    failurePolicy: Ignore
    timeoutSeconds: 2
    sideEffects: NoneOnDryRun
    clientConfig:
      service:
        name: configrev
        namespace: "configrev-system"
        path: /sources
        port: 443
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - configrev-system
      - key: configrev.io/validate
        operator: In
        values:
        - deny
        - Deny
        - DENY
    # A source's own label wins.
    objectSelector:
      matchExpressions:
        - {key: configrev.io/validate, operator: DoesNotExist}
    matchConditions:
      - name: not-from-configrev
        expression: request.userInfo.username != 'system:serviceaccount:configrev-system:configrev'
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [configmaps, secrets]
        operations: [UPDATE]
        scope: Namespaced
