package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"

	"github.com/configrev/configrev/pkg/internal/api/compat"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
)

const (
	rollouts          = "rollouts.argoproj.io"
	deploymentConfigs = "deploymentconfigs.apps.openshift.io"
)

// renamingFlags has the flags of Reloader's that rename an annotation, with its usual key.
var renamingFlags = map[string]string{
	"auto-annotation":                        compat.AutoKey,
	"auto-search-annotation":                 compat.SearchKey,
	"search-match-annotation":                compat.MatchKey,
	"ignore-annotation":                      compat.IgnoreKey,
	"pause-deployment-annotation":            compat.PausePeriodKey,
	"pause-deployment-time-annotation":       compat.PausedAtKey,
	"configmap-annotation":                   compat.KeysOf[source.ConfigMap].List,
	"secret-annotation":                      compat.KeysOf[source.Secret].List,
	"secretproviderclass-annotation":         compat.KeysOf[source.ProviderClass].List,
	"configmap-auto-annotation":              compat.KeysOf[source.ConfigMap].Auto,
	"secret-auto-annotation":                 compat.KeysOf[source.Secret].Auto,
	"secretproviderclass-auto-annotation":    compat.KeysOf[source.ProviderClass].Auto,
	"configmap-exclude-annotation":           compat.KeysOf[source.ConfigMap].Exclude,
	"secret-exclude-annotation":              compat.KeysOf[source.Secret].Exclude,
	"secretproviderclass-exclude-annotation": compat.KeysOf[source.ProviderClass].Exclude,
}

func lower(value string) string { return strings.ToLower(strings.TrimSpace(value)) }

// readWave turns Wave's flags into ours.
func (t *Tool) readWave(c container) error {
	fs := pflag.NewFlagSet(t.Name, pflag.ContinueOnError)
	// Its hash covers the optional sources that exist, so a deletion changes it.
	t.config.Compat.Wave, t.config.RollOnDelete = true, true
	namespaces, webhooks := fs.String("namespaces", "", ""), fs.Bool("enable-webhooks", false, "")
	rate, burst := fs.Float64("update-rate", 1, ""), fs.Int("update-burst", 100, "")
	// It uses Go's flag package, where one dash is as good as two.
	args := c.args()
	for i, arg := range args {
		if strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") {
			args[i] = "-" + arg
		}
	}
	if err := parse(fs, args); err != nil {
		return err
	}
	t.config.Namespaces = splitList(*namespaces)
	t.note(fs.Changed("update-rate") || fs.Changed("update-burst"), fmt.Sprintf("with --update-rate and --update-burst "+
		"it starts %g rolls a second after the first %d; maxConcurrentRolls limits how many run at once", *rate, *burst))
	t.note(*webhooks, "with --enable-webhooks it keeps pods unscheduled until their sources exist, and configrev does not")
	return nil
}

// readReloader turns Reloader's flags into ours.
func (t *Tool) readReloader(c container) error {
	fs, config := pflag.NewFlagSet(t.Name, pflag.ContinueOnError), &t.config
	all, csi := fs.Bool("auto-reload-all", false, ""), fs.Bool("enable-csi-integration", false, "")
	// These take their value as a string.
	argo, onDelete := fs.String("is-Argo-Rollouts", "", ""), fs.String("reload-on-delete", "", "")
	onCreate, webhook := fs.String("reload-on-create", "", ""), fs.String("webhook-url", "", "")
	openShift := fs.String("is-openshift", "", "")
	alerts, alertURL := fs.Bool("alert-on-reload", false, ""), fs.String("alert-webhook-url", "", "")
	namespaceSelector := fs.StringSlice("namespace-selector", nil, "")
	sourceSelector := fs.StringSlice("resource-label-selector", nil, "")
	resources := fs.StringSlice("resources-to-ignore", nil, "")
	fs.StringSliceVar(&t.ignoredKinds, "ignored-workload-types", nil, "")
	fs.StringSliceVar(&config.Namespaces, "namespaces", nil, "")
	fs.StringSliceVar(&config.ExcludeNamespaces, "namespaces-to-ignore", nil, "")
	for flag := range renamingFlags {
		fs.String(flag, "", "")
	}
	if err := parse(fs, c.args()); err != nil {
		return err
	}
	isOn := func(value *string) bool { return *value == "true" }
	if c.isBeforeVersion2() {
		*alerts, _ = strconv.ParseBool(c.env("ALERT_ON_RELOAD"))
	} else {
		isOn = func(value *string) bool { return slices.Contains([]string{"true", "1", "yes"}, lower(*value)) }
		unread := c.setFromEnv(fs)
		t.note(len(unread) > 0, "it takes "+strings.Join(unread, ", ")+" from other objects, which were not read")
	}

	config.Compat = settings.Compat{Reloader: true, Keys: map[string]string{}}
	for flag, usual := range renamingFlags {
		if key := fs.Lookup(flag).Value.String(); key != "" && key != usual {
			config.Compat.Keys[usual] = key
		}
	}
	config.OnlyEnabled, config.RollOnDelete = !*all, isOn(onDelete)
	if *csi {
		config.CSISince = time.Now()
	}
	// Unless it is told, it looks for OpenShift by itself.
	if lower(*openShift) != "false" {
		config.WorkloadKinds = []string{deploymentConfigs}
	}
	if isOn(argo) {
		config.WorkloadKinds = append(config.WorkloadKinds, rollouts)
	}
	for _, resource := range *resources {
		kind, _ := source.ParseKind(resource)
		config.Secrets = config.Secrets && kind != source.Secret
		t.ignoresConfigMaps = t.ignoresConfigMaps || kind == source.ConfigMap
	}
	if own := c.env("KUBERNETES_NAMESPACE"); own != "" && len(config.Namespaces) == 0 {
		config.Namespaces = []string{own}
	}
	if len(config.Namespaces) > 0 {
		// It applies these two only when it watches the whole cluster.
		*namespaceSelector, config.ExcludeNamespaces = nil, nil
	}
	t.onlyNotifies = *webhook != ""
	t.noteUnmatched(c, *alerts || *alertURL != "", isOn(onCreate))

	var namespaceErr, sourceErr error
	config.NamespaceSelector, namespaceErr = parseSelector(*namespaceSelector)
	config.SourceSelector, sourceErr = parseSelector(*sourceSelector)
	return cmp.Or(namespaceErr, sourceErr)
}

func (t *Tool) note(applies bool, text string) {
	if applies {
		t.Notes = append(t.Notes, text)
	}
}

// noteUnmatched says what no Helm value carries over. It never repeats a URL, which may be a credential.
func (t *Tool) noteUnmatched(c container, alerts, onCreate bool) {
	alerts = alerts || slices.ContainsFunc(c.Env, func(env corev1.EnvVar) bool {
		return strings.HasPrefix(env.Name, "ALERT_") && env.ValueFrom != nil
	})
	t.note(alerts, "it sends alerts; put the URL in a Secret, and set notifySecret")
	t.note(len(c.EnvFrom) > 0, "it takes variables from other objects, which were not read; they may turn on alerts, "+
		"or from version 2 on set any flag")
	t.note(t.onlyNotifies, "with --webhook-url it only calls that URL, and configrev would roll what it selects")
	t.note(t.ignoresConfigMaps, "it ignores ConfigMaps, for which configrev has no switch; use sourceSelector")
	t.note(onCreate, "with --reload-on-create it rolls when any source is created, and configrev when an optional one "+
		"appears")
}

// parseSelector takes Reloader's older forms too: key:value, and * for any value.
func parseSelector(items []string) (settings.Selector, error) {
	for i, item := range items {
		items[i] = strings.TrimSuffix(strings.Replace(item, ":", "=", 1), "=*")
	}
	text := strings.Join(items, ",")
	selector, err := settings.ParseSelector(text)
	if err != nil {
		return selector, fmt.Errorf("the selector %q: %w", text, err)
	}
	return selector, nil
}
