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
