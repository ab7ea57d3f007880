package manager

import (
	"cmp"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/configrev/configrev/pkg/internal/api/compat"
)

// Values of Options.Track and Options.Workloads.
const (
	TrackAll         = "all"
	TrackReferenced  = "referenced"
	WorkloadsAll     = "all"
	WorkloadsEnabled = "enabled"
)

// The first value of each list is its default.
var (
	updateMethods  = []string{"ignoreWhenShared", "updateWhenShared", "stagedWhenShared", "never"}
	trackModes     = []string{TrackAll, TrackReferenced}
	workloadsModes = []string{WorkloadsAll, WorkloadsEnabled}
)

var compatTools = []string{compat.Reloader, compat.Wave}

// Options configures a Manager. Start from NewOptions: the zero value is not
// valid. Values from a fixed set are read without regard to case or
// surrounding spaces.
type Options struct {
	// Namespace is configrev's own namespace, which holds the CA Secret.
	Namespace string
	// Release names the MutatingWebhookConfiguration and, with the suffix
	// "-ca", the CA Secret.
	Release string
	// LeaseNamespace and LeaseName name the Lease of the leader election, by
	// which a new leader tells how long none has led. They default to Namespace
	// and Release. They have no flags, since the election is the embedding program's.
	LeaseNamespace, LeaseName string

	// WebhookBindAddress is the IP address that the webhooks listen on; empty
	// means every interface. It has no flag, since the embedding program
	// usually has one for all its listeners.
	WebhookBindAddress string
	// WebhookPort is the port that the webhooks listen on; 0 turns them off.
	WebhookPort int
	// WebhookCertDir holds a tls.crt and tls.key to serve in place of a
	// self-issued certificate.
	WebhookCertDir string
	// WebhookClientCAFile holds the CAs, in PEM, of which one must have signed a
	// caller's client certificate. Empty lets anyone call the webhooks.
	WebhookClientCAFile string

	// Settle is how long a source must be quiet before its readers roll.
	Settle time.Duration
	// ProgressDeadline is how long a roll may make no progress before it has
	// failed, for kinds of workload that have no deadline of their own.
	ProgressDeadline time.Duration
	// MaxConcurrentRolls bounds the config rolls in progress; 0 is no limit.
	MaxConcurrentRolls int
	// DefaultUpdateMethod applies to sources with no updateMethod annotation.
	DefaultUpdateMethod string

	// Protect is the default of configrev.io/protect, for namespaces and workloads that do not set it.
	Protect bool
	// PrometheusURL is the server that answers the queries of configrev.io/fail-when. It may be empty.
	PrometheusURL string
	// PrometheusHTTPConfigFile holds the credentials, headers and CA for that server, in the form of Prometheus' own
	// HTTP client configuration. It may be empty.
	PrometheusHTTPConfigFile string
	// Checks runs the commands of configrev.io/check, each in a pod of its own.
	Checks bool
	// DeleteFailingPods deletes a protected workload's failing pod that blocks an undo or a trial.
	DeleteFailingPods bool
	// DeleteStuckPods deletes any StatefulSet's unready pod once its config has been taken back.
	DeleteStuckPods bool

	// Track says which ConfigMaps get revisions: TrackAll or TrackReferenced.
	Track string
	// Workloads says which workloads roll: WorkloadsAll or WorkloadsEnabled.
	Workloads string
	// Namespaces limits every watch to these namespaces; empty means all.
	Namespaces []string
	// ExcludeNamespaces are left alone.
	ExcludeNamespaces []string
	// NamespaceSelector and SourceSelector are label selectors. What does not match is left alone.
	NamespaceSelector, SourceSelector string
	// Secrets says whether Secrets are sources too.
	Secrets bool
	// WorkloadKinds are custom resources, as plural.group, with a pod template
	// at spec.template.
	WorkloadKinds []string

	// Compat names the tools whose annotations are read: "reloader", "wave" or both.
	Compat []string
	// CompatKeys maps the usual key of one of Reloader's annotations to the key that stands in its place.
	CompatKeys map[string]string
	// RollOnDelete rolls the readers of an optional source once it has been gone for Settle.
	RollOnDelete bool
	// CSI rolls a workload when the Secrets Store CSI driver rotates what its pods mount.
	CSI bool
	// NotifySecret names a Secret in Namespace with the URLs that get notifications. It may be empty.
	NotifySecret string

	// SnapshotDelivery says that something points pods at their snapshots: the
	// admission policy, or the pod webhook. Without it every workload is live.
	SnapshotDelivery bool
	// AnnotateSources writes each source's current version and readers on it.
	AnnotateSources bool
	// DryRun logs what would be done, writes nothing and serves no webhooks.
	DryRun bool
}

// NewOptions returns the defaults. Namespace comes from $POD_NAMESPACE when
// that is set.
func NewOptions() Options {
	return Options{
		Namespace:           cmp.Or(os.Getenv("POD_NAMESPACE"), "configrev-system"),
		Release:             "configrev",
		WebhookPort:         9443,
		Settle:              2 * time.Second,
		ProgressDeadline:    10 * time.Minute,
		DefaultUpdateMethod: updateMethods[0],
		Track:               trackModes[0],
		Workloads:           workloadsModes[0],
		Secrets:             true,
		SnapshotDelivery:    true,
		DeleteFailingPods:   true,
		AnnotateSources:     true,
	}
}

// AddFlags binds the options to flags, with their present values as defaults.
func (o *Options) AddFlags(fs *pflag.FlagSet) {
	fs.StringVar(&o.Namespace, "namespace", o.Namespace,
		"The namespace that configrev itself is installed in; $POD_NAMESPACE sets the default. To choose what it manages, "+
			"see --namespaces.")
	fs.StringVar(&o.Release, "release", o.Release,
		"The name of this installation: that of its MutatingWebhookConfiguration and, followed by -ca, of the Secret that "+
			"holds its CA.")
	fs.IntVar(&o.WebhookPort, "webhook-port", o.WebhookPort,
		"The port of the admission webhooks. 0 turns them off.")
	fs.StringVar(&o.WebhookCertDir, "webhook-cert-dir", o.WebhookCertDir,
		"A directory with a tls.crt and tls.key for the webhooks, reloaded when they change. Without it, configrev issues "+
			"its own certificate.")
	fs.StringVar(&o.WebhookClientCAFile, "webhook-client-ca-file", o.WebhookClientCAFile,
		"A PEM file of CAs. With it, the webhooks answer only callers whose client certificate one of them has signed.")
	fs.DurationVar(&o.Settle, "settle", o.Settle,
		"Changes that come within this time of each other make one roll.")
	fs.DurationVar(&o.ProgressDeadline, "progress-deadline", o.ProgressDeadline,
		"How long a roll may make no progress before it has failed, for kinds of workload with no deadline of their own.")
	fs.IntVar(&o.MaxConcurrentRolls, "max-concurrent-rolls", o.MaxConcurrentRolls,
		"How many config rolls may be in progress at once, across all namespaces; 0 is no limit.")
	fs.StringVar(&o.DefaultUpdateMethod, "default-update-method", o.DefaultUpdateMethod,
		"The method for sources with no updateMethod annotation: "+strings.Join(updateMethods, ", ")+".")
	fs.BoolVar(&o.Protect, "protect", o.Protect,
		"Protect every workload, unless it or its namespace sets configrev.io/protect.")
	fs.StringVar(&o.PrometheusURL, "prometheus-url", o.PrometheusURL,
		"The Prometheus server that answers the queries of configrev.io/fail-when.")
	fs.StringVar(&o.PrometheusHTTPConfigFile, "prometheus-http-config-file", o.PrometheusHTTPConfigFile,
		"A file with the credentials, headers and CA for --prometheus-url, as Prometheus' own HTTP client configuration. "+
			"It is read for each query.")
	fs.BoolVar(&o.Checks, "checks", o.Checks,
		"Run the commands of configrev.io/check before a roll. This needs the rights to create and delete pods.")
	fs.BoolVar(&o.DeleteFailingPods, "delete-failing-pods", o.DeleteFailingPods,
		"Delete a protected workload's failing pod that blocks an undo or a trial. This needs the right to delete pods.")
	fs.BoolVar(&o.DeleteStuckPods, "delete-stuck-pods", o.DeleteStuckPods,
		"Delete any StatefulSet's unready pod once its config has been taken back. This needs the right to delete pods.")
	fs.StringVar(&o.Track, "track", o.Track,
		"Which ConfigMaps get revisions: all, or referenced for only those that a workload reads.")
	fs.StringVar(&o.Workloads, "workloads", o.Workloads,
		`Which workloads roll: all, or enabled for only those that opt in with configrev.io/enabled: "true".`)
	fs.StringSliceVar(&o.Namespaces, "namespaces", o.Namespaces,
		"Watch only these namespaces. The default is all of them.")
	fs.StringSliceVar(&o.ExcludeNamespaces, "exclude-namespaces", o.ExcludeNamespaces,
		"Leave these namespaces alone.")
	fs.StringVar(&o.NamespaceSelector, "namespace-selector", o.NamespaceSelector,
		"Leave alone the namespaces whose labels do not match this selector, such as team=shop.")
	fs.StringVar(&o.SourceSelector, "source-selector", o.SourceSelector,
		"Leave alone the ConfigMaps and Secrets whose labels do not match this selector.")
	fs.StringSliceVar(&o.Compat, "compat", o.Compat,
		"Also read the annotations of these tools: "+strings.Join(compatTools, ", ")+".")
	fs.StringToStringVar(&o.CompatKeys, "compat-keys", o.CompatKeys,
		"Annotations of Reloader's that its flags have renamed, as USUAL=YOURS.")
	fs.BoolVar(&o.RollOnDelete, "roll-on-delete", o.RollOnDelete,
		"Roll the readers of an optional source once it has been gone for the settle time.")
	fs.BoolVar(&o.CSI, "csi", o.CSI,
		"Roll a workload when the Secrets Store CSI driver rotates what its pods mount.")
	fs.StringVar(&o.NotifySecret, "notify-secret", o.NotifySecret,
		"A Secret in --namespace whose keys slack, teams, googlechat and webhook hold the URLs to notify.")
	fs.BoolVar(&o.Secrets, "secrets", o.Secrets,
		"Manage Secrets as well as ConfigMaps. With false, configrev needs no right on users' Secrets.")
	fs.StringSliceVar(&o.WorkloadKinds, "workload-kinds", o.WorkloadKinds,
		"Custom resources with a pod template at spec.template to treat as workloads, as plural.group, such as "+
			"rollouts.argoproj.io.")
	fs.BoolVar(&o.SnapshotDelivery, "snapshot-delivery", o.SnapshotDelivery,
		"Whether the admission policy or the pod webhook is installed. With false, workloads that ask for snapshots are "+
			"treated as live.")
	fs.BoolVar(&o.AnnotateSources, "annotate-sources", o.AnnotateSources,
		"Write each source's current version and readers in its annotations.")
	fs.BoolVar(&o.DryRun, "dry-run", o.DryRun,
		"Log what would be done. Nothing is written, and the webhooks are not served.")
}
