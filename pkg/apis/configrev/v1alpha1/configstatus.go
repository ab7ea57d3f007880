package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ConfigStatus says which config one workload runs, which it has proven, and how
// its trials of new config went. Only configrev writes it. It is named KIND-NAME
// after the workload, which owns it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=configstatuses,categories=configrev
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.readyPods`
// +kubebuilder:printcolumn:name=Source,type=string,JSONPath=`.status.sources[0].source`
// +kubebuilder:printcolumn:name=Runs,type=string,JSONPath=`.status.sources[0].runs`
// +kubebuilder:printcolumn:name=Present,type=string,JSONPath=`.status.sources[0].present`
// +kubebuilder:printcolumn:name=Proven,type=string,JSONPath=`.status.sources[0].proven`,priority=1
// +kubebuilder:printcolumn:name=Since,type=date,JSONPath=`.status.since`
type ConfigStatus struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Until the status is written, the default tells tools that follow
	// observedGeneration to wait for it.
	//
	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status WorkloadConfig `json:"status,omitzero"`
}

// The types of a ConfigStatus's conditions, beside Ready.
const (
	// ConditionReconciling is true while a roll is under way, or is expected to come.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is true while nothing will change until a person acts.
	ConditionStalled = "Stalled"
)

// StateQuarantined is the state of a workload that is kept from a source's
// present content, because a trial of that content has failed.
const StateQuarantined = "Quarantined"

// WorkloadConfig is the status of a ConfigStatus.
type WorkloadConfig struct {
	// ObservedGeneration is the generation of the ConfigStatus itself.
	//
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// WorkloadGeneration is the generation of the workload that this is about.
	//
	// +optional
	WorkloadGeneration int64 `json:"workloadGeneration,omitempty"`

	// State is that of the first of the Sources.
	//
	// +optional
	State string `json:"state,omitempty"`

	// Since is when the workload came into that state.
	//
	// +optional
	Since metav1.Time `json:"since,omitzero"`

	// ReadyPods counts the pods that are ready and those that are wanted, as in "2/3".
	//
	// +optional
	ReadyPods string `json:"readyPods,omitempty"`

	// Sources has an item for each source that the workload reads. The one that
	// most needs attention comes first.
	//
	// +optional
	// +listType=atomic
	Sources []SourceStatus `json:"sources,omitempty"`

	// StartupSeconds is how long a pod on proven config took to become ready.
	//
	// +optional
	StartupSeconds int32 `json:"startupSeconds,omitempty"`

	// FailingSince is set while the workload has no healthy pod, though its pods
	// have the config that it has proven.
	//
	// +optional
	FailingSince *metav1.Time `json:"failingSince,omitempty"`

	// FailingNodes are nodes on which the workload's pods fail on proven config,
	// while others are healthy. A trial goes by the pods on the other nodes.
	//
	// +optional
	// +listType=set
	FailingNodes []string `json:"failingNodes,omitempty"`

	// FailingPods are the pods that were failing on proven config. Their failure
	// is not put down to a later change.
	//
	// +optional
	// +listType=set
	FailingPods []string `json:"failingPods,omitempty"`

	// DeletedPod is the last pod that configrev deleted, until its replacement
	// has shown other config.
	//
	// +optional
	DeletedPod *DeletedPod `json:"deletedPod,omitempty"`

	// Check is the workload's own check of content that it has yet to roll to.
	//
	// +optional
	Check *Check `json:"check,omitempty"`

	// Trial is the trial that is open.
	//
	// +optional
	Trial *Trial `json:"trial,omitempty"`

	// Trials are the last ten that have ended, oldest first.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	Trials []Trial `json:"trials,omitempty"`

	// Conditions are Ready, Reconciling and Stalled. A workload that runs older
	// content than its source has is not Ready.
	//
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// SourceStatus is how a workload stands with one ConfigMap or Secret.
type SourceStatus struct {
	// Source is a name such as "configmap/app".
	Source string `json:"source"`

	// State is Quarantined, or else the word that `kubectl configrev status` shows.
	State string `json:"state"`

	// Why explains the state.
	//
	// +optional
	Why string `json:"why,omitempty"`

	// Runs is the version that the workload's template runs.
	//
	// +optional
	Runs string `json:"runs,omitempty"`

	// Present is the version that the source holds.
	//
	// +optional
	Present string `json:"present,omitempty"`

	// Proven is the version on which the workload's pods last stayed healthy for a bake.
	//
	// +optional
	Proven string `json:"proven,omitempty"`

	// Initial is the version that a new workload has been healthy on, while it
	// has proven none. An edit that fails goes back to it.
	//
	// +optional
	Initial string `json:"initial,omitempty"`

	// Replaces is the version that the template ran when protection began, if new
	// pods were already getting another one, which then became Proven.
	//
	// +optional
	Replaces string `json:"replaces,omitempty"`

	// NewPods is the version whose snapshot a new pod is given at admission, if
	// its template names none. Without it, such a pod reads the source itself.
	//
	// +optional
	NewPods string `json:"newPods,omitempty"`

	// PodsFailedOn is set once a pod has read the present version from the source
	// itself, before its template was rolled for it, and has failed.
	//
	// +optional
	PodsFailedOn PodsFailedOn `json:"podsFailedOn,omitempty"`
}

// PodsFailedOn names the versions of a source on which pods have failed outside a trial.
//
// +kubebuilder:validation:Enum=Present;Both
type PodsFailedOn string

const (
	// FailedOnPresent means that new pods get the proven version instead.
	FailedOnPresent PodsFailedOn = "Present"
	// FailedOnBoth means that a pod failed on the proven Secret too, so new pods read the source again.
	FailedOnBoth PodsFailedOn = "Both"
)

// DeletedPod is a failing pod that configrev deleted so that it would be replaced.
type DeletedPod struct {
	Name string `json:"name"`
	UID  string `json:"uid"`
	// At is when that was decided.
	At metav1.Time `json:"at"`
}

// CheckPhase is how far a check has come.
type CheckPhase string

// The phases of a check.
const (
	// CheckTesting means that the check runs on the new content.
	CheckTesting CheckPhase = "Testing"
	// CheckComparing means that it has failed there, and now runs on proven content.
	CheckComparing CheckPhase = "Comparing"
	// CheckPassed means that the trial may begin.
	CheckPassed CheckPhase = "Passed"
	// CheckInconclusive means that it failed on both, or could not run.
	CheckInconclusive CheckPhase = "Inconclusive"
)

// Check is a run of the command in a workload's annotation configrev.io/check.
type Check struct {
	Phase CheckPhase `json:"phase"`

	// +listType=atomic
	Contents []Content `json:"contents"`

	// Subject is a hash of the command and the template that the result holds for.
	Subject string `json:"subject"`

	StartedAt metav1.Time `json:"startedAt"`

	// Evidence is from the run that failed on the new content.
	//
	// +optional
	Evidence *Evidence `json:"evidence,omitempty"`

	// Why explains a check that is Inconclusive.
	//
	// +optional
	Why string `json:"why,omitempty"`

	// RepeatAt is when a check that could not run is tried again.
	//
	// +optional
	RepeatAt *metav1.Time `json:"repeatAt,omitempty"`
}

// TrialPhase is how far an open trial has come.
type TrialPhase string

// The phases of a trial.
const (
	// TrialRolling means that pods are being replaced.
	TrialRolling TrialPhase = "Rolling"
	// TrialBaking means that the new pods must now stay healthy.
	TrialBaking TrialPhase = "Baking"
	// TrialFailed means that the trial has failed, and the workload is not healthy again yet.
	TrialFailed TrialPhase = "Failed"
)

// TrialCause is what brought a workload onto content that it has not proven.
type TrialCause string

// The causes of a trial.
const (
	// CauseChange is a change of config alone.
	CauseChange TrialCause = "Change"
	// CauseRelease is a user's change of the pod's spec. It is never taken back.
	CauseRelease TrialCause = "Release"
	// CauseCreation is the creation of the workload.
	CauseCreation TrialCause = "Creation"
	// CauseRequest is a person's wish for this content, such as an undo.
	CauseRequest TrialCause = "Request"
)

// TrialOutcome is how a trial has ended.
type TrialOutcome string

// The outcomes of a trial.
const (
	// OutcomePassed means that the content is proven.
	OutcomePassed TrialOutcome = "Passed"
	// OutcomeTakenBack means that the trial failed, and the workload was then healthy on earlier content.
	OutcomeTakenBack TrialOutcome = "TakenBack"
	// OutcomeFailed means that the trial failed, and the workload was not seen healthy afterwards.
	OutcomeFailed TrialOutcome = "Failed"
	// OutcomeRefused means that the content failed the workload's own check, and reached no serving pod.
	OutcomeRefused TrialOutcome = "Refused"
	// OutcomeSuperseded means that another write of the template came before the result.
	OutcomeSuperseded TrialOutcome = "Superseded"
)

// Trial is a workload's roll onto content that it has not proven, up to the end of the bake.
type Trial struct {
	// Phase is empty once the trial has an Outcome.
	//
	// +optional
	Phase TrialPhase `json:"phase,omitempty"`

	Cause TrialCause `json:"cause"`

	// Contents are on trial together.
	//
	// +listType=atomic
	Contents []Content `json:"contents"`

	StartedAt metav1.Time `json:"startedAt"`

	// HealthySince is when the bake began: since then some of the new pods have
	// been healthy, and none has failed.
	//
	// +optional
	HealthySince *metav1.Time `json:"healthySince,omitempty"`

	// Blameless means that the workload was failing before, so a failure says
	// nothing about the Contents.
	//
	// +optional
	Blameless bool `json:"blameless,omitempty"`

	// QueryWasClear means that the fail-when query has returned no series at some
	// time in this trial. Only then does a series fail it.
	//
	// +optional
	QueryWasClear bool `json:"queryWasClear,omitempty"`

	// LastExit is about a container that has exited, while that has not failed the trial.
	//
	// +optional
	LastExit *Evidence `json:"lastExit,omitempty"`

	// +optional
	Failure *Failure `json:"failure,omitempty"`

	// TakenBackTo is what the workload was sent to after the Failure.
	//
	// +optional
	// +listType=atomic
	TakenBackTo []Content `json:"takenBackTo,omitempty"`

	// +optional
	Outcome TrialOutcome `json:"outcome,omitempty"`

	// +optional
	EndedAt *metav1.Time `json:"endedAt,omitempty"`
}

// Content is one version of one source.
type Content struct {
	// Source is a name such as "configmap/app".
	Source  string `json:"source"`
	Version string `json:"version"`
}

// Failure is why a trial failed. It keeps the evidence after the pod is gone.
type Failure struct {
	At metav1.Time `json:"at"`

	// Summary is a clause, such as "made no progress in time".
	Summary string `json:"summary"`

	// Elsewhere means that it was another workload that failed on the content.
	//
	// +optional
	Elsewhere bool `json:"elsewhere,omitempty"`

	// Overtaken means that the pods read a source itself, and that it had changed
	// again. They may have failed on either content, so no Secret is quarantined.
	//
	// +optional
	Overtaken bool `json:"overtaken,omitempty"`

	// +optional
	Evidence *Evidence `json:"evidence,omitempty"`
}

// Evidence is what a pod's status said of the container that failed.
type Evidence struct {
	Pod string `json:"pod"`

	// +optional
	Container string `json:"container,omitempty"`

	// ExitCode is that of the container's last run, if one has ended.
	//
	// +optional
	ExitCode *int32 `json:"exitCode,omitempty"`

	// Reason is the kubelet's, such as OOMKilled or CreateContainerConfigError.
	//
	// +optional
	Reason string `json:"reason,omitempty"`

	// +optional
	Restarts int32 `json:"restarts,omitempty"`

	// Message is the end of the container's termination message. It may quote
	// config, so it is in no event, log or notification.
	//
	// +optional
	Message string `json:"message,omitempty"`
}

// ConfigStatusList is a list of ConfigStatuses.
//
// +kubebuilder:object:root=true
type ConfigStatusList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ConfigStatus `json:"items"`
}
