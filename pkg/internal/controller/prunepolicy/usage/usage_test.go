package usage

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
)

var mentions = MentionsOf([]*configrev.PrunePolicy{{Spec: configrev.PrunePolicySpec{Prefixes: []string{"key-", "key-tls-"}}}})

func TestNamesInText(t *testing.T) {
	for _, c := range []struct{ self, text, want string }{
		{"", "key-1", "key-1"},
		{"", "--from=shop/key-1,key-22.yaml", "key-1 key-22"},
		{"", `{"secret":"key-tls-2456789bcd"}`, "key-tls-2456789bcd"},
		{"", `${KEY:-key-1} "a\nkey-2" shop%2fkey-3 \u003ekey-4`, "key-1 key-2 key-3 key-4"},
		{"", "monkey-1 other-key-2 key-", ""},
		{"key-2", "previous: key-1, tls: key-tls-1", "key-tls-1"},
		{"key-settings", "key-1", "key-1"},
	} {
		var names []string
		for _, ref := range mentions.In(c.self, c.text) {
			names = append(names, ref.Name)
		}
		if got := strings.Join(slices.Compact(names), " "); got != c.want {
			t.Errorf("%q in %q: got %q, want %q", c.text, c.self, got, c.want)
		}
	}
}

func TestOf(t *testing.T) {
	const pod = `{volumes: [{name: v, configMap: {name: a}}]}`
	const template = `{template: {spec: ` + pod + `}}`
	for name, c := range map[string]struct {
		into           runtime.Object
		manifest, want string
	}{
		"Deployment":         {&appsv1.Deployment{}, `spec: ` + template, "configmap/a"},
		"StatefulSet":        {&appsv1.StatefulSet{}, `spec: ` + template, "configmap/a"},
		"DaemonSet":          {&appsv1.DaemonSet{}, `spec: ` + template, "configmap/a"},
		"ReplicaSet":         {&appsv1.ReplicaSet{}, `spec: ` + template, "configmap/a"},
		"ControllerRevision": {&appsv1.ControllerRevision{}, `data: {spec: ` + template + `}`, "configmap/a"},
		"Job":                {&batchv1.Job{}, `spec: ` + template, "configmap/a"},
		"CronJob":            {&batchv1.CronJob{}, `spec: {jobTemplate: {spec: ` + template + `}}`, "configmap/a"},
		"custom kind":        {&unstructured.Unstructured{}, `{kind: Rollout, spec: ` + template + `}`, "configmap/a"},
		"no template":        {&unstructured.Unstructured{}, `{kind: Rollout, spec: {workloadRef: {name: a}}}`, ""},
		"also-reads":         {&appsv1.Deployment{}, `metadata: {annotations: {configrev.io/also-reads: secret/b}}`, "secret/b"},
		"a command":          {&corev1.Pod{}, `spec: {initContainers: [{command: [load, key-1]}]}`, "configmap/key-1 secret/key-1"},
		"arguments":          {&corev1.Pod{}, `spec: {containers: [{args: [--config=key-1]}]}`, "configmap/key-1 secret/key-1"},
		"a variable":         {&corev1.Pod{}, `spec: {containers: [{env: [{name: C, value: key-1}]}]}`, "configmap/key-1 secret/key-1"},
		"a pod's annotation": {&batchv1.Job{}, `spec: {template: {metadata: {annotations: {agent: key-1}}}}`, "configmap/key-1 secret/key-1"},
		"an annotation":      {&networkingv1.Ingress{}, `metadata: {annotations: {auth-secret: key-1}}`, "configmap/key-1 secret/key-1"},
		"ServiceAccount":     {&corev1.ServiceAccount{}, `{secrets: [{name: a}], imagePullSecrets: [{name: b}]}`, "secret/a secret/b"},
		"Ingress": {&networkingv1.Ingress{}, `spec:
  tls: [{secretName: a}, {}]
  defaultBackend: {resource: {kind: ConfigMap, name: b}}
  rules:
  - host: bare
  - http: {paths: [{backend: {resource: {kind: Secret, name: c}}}, {backend: {resource: {apiGroup: other.io, kind: Secret, name: d}}}]}`,
			"configmap/b secret/a secret/c"},
	} {
		t.Run(name, func(t *testing.T) {
			if err := yaml.Unmarshal([]byte(c.manifest), c.into); err != nil {
				t.Fatal(err)
			}
			refs, err := Of(c.into, &settings.Config{}, mentions)
			slices.SortFunc(refs, source.Ref.Compare)
			var got []string
			for _, ref := range refs {
				got = append(got, ref.String())
			}
			if err != nil || strings.Join(got, " ") != c.want {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

func TestATemplateThatCannotBeReadIsAnError(t *testing.T) {
	u := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(`{kind: Rollout, metadata: {name: web}, spec: {template: {spec: {volumes: 3}}}}`), u); err != nil {
		t.Fatal(err)
	}
	if _, err := Of(u, &settings.Config{}, mentions); err == nil || !strings.Contains(err.Error(), "web") {
		t.Errorf("got %v, want an error that names the object", err)
	}
}

// This fails when a new version of Kubernetes gives pods another way to name one.
func TestEveryReferenceInAPodIsFound(t *testing.T) {
	paths := referencePaths(reflect.TypeFor[corev1.PodSpec](), nil)
	if len(paths) < 20 {
		t.Fatalf("the search found only %v", paths)
	}
	for _, path := range paths {
		pod := &corev1.Pod{}
		setField(reflect.ValueOf(&pod.Spec), path, "it")
		want := source.Ref{Kind: source.ConfigMap, Name: "it"}
		if strings.Contains(strings.Join(path, "."), "Secret") {
			want.Kind = source.Secret
		}
		if got, err := Of(pod, &settings.Config{}, mentions); err != nil || !slices.Equal(got, []source.Ref{want}) {
			t.Errorf("%s: got %v, %v; want %v", strings.Join(path, "."), got, err, want)
		}
	}
}

func referencePaths(t reflect.Type, path []string) (paths [][]string) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice:
		return referencePaths(t.Elem(), path)
	case reflect.Struct:
		for field := range t.Fields() {
			paths = append(paths, referencePaths(field.Type, append(slices.Clone(path), field.Name))...)
		}
	case reflect.String:
		joined := strings.Join(path, ".")
		if strings.HasSuffix(joined, "Name") && (strings.Contains(joined, "Secret") || strings.Contains(joined, "ConfigMap")) {
			return [][]string{path}
		}
	}
	return paths
}

func setField(v reflect.Value, path []string, value string) {
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		setField(v.Elem(), path, value)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		setField(v.Index(0), path, value)
	case reflect.Struct:
		setField(v.FieldByName(path[0]), path[1:], value)
	default:
		v.SetString(value)
	}
}

func TestTheListsOfOtherToolsNameSources(t *testing.T) {
	d := &appsv1.Deployment{}
	d.Annotations = map[string]string{"wave.pusher.com/update-on-config-change": "true", "wave.pusher.com/extra-secrets": "db-1"}
	d.Spec.Template.Annotations = map[string]string{"configmap.reloader.stakater.com/reload": "app-1, app-.*"}
	got, err := Of(d, &settings.Config{Compat: settings.Compat{Reloader: true, Wave: true}}, mentions)
	if want := []source.Ref{{Name: "app-1"}, {Kind: source.Secret, Name: "db-1"}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
