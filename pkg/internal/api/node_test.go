package api

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
)

// The keys are spelled out because they are stored in users' clusters.
func TestARevisionsMetadataIsFrozen(t *testing.T) {
	got := RevisionOf(source.Secret, metaOf("whole-a1", "customSecretVersion=a1", "configrev.io/source=whole", "label:name=short",
		"label:current=true", "label:latest=true", "label:velero.io/exclude-from-backup=true", "configrev.io/content=snapshot", "configrev.io/withheld=true",
		"configrev.io/keys=k9", "configrev.io/sequence=7", "configrev.io/since=2023-11-14T22:13:20.5Z", "configrev.io/halted-at=deployment/web", "configrev.io/restored-over=b2",
		"configrev.io/leeway=1h0m2.5s", "configrev.io/seal=5e"))
	want := &Revision{
		Meta: got.Meta, Source: source.Ref{Kind: source.Secret, Name: "whole"}, Version: "a1", Current: true, Latest: true, Backup: "true",
		Keys: "k9", Detached: true, Withheld: true, Sequence: 7, Since: time.Unix(1700000000, 5e8), HaltedAt: "deployment/web", RestoredOver: "b2",
		Leeway: time.Hour + 2500*time.Millisecond, Seal: "5e",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestWhichSourceARevisionIsOf(t *testing.T) {
	for object, want := range map[string]string{
		"nginxsconf-x7k2p customConfigMapVersion=x7k2p label:name=nginx.conf": "nginx.conf",
		"my-app-x7k2p customConfigMapVersion=x7k2p":                           "my-app",
		"handmade customConfigMapVersion=x7k2p":                               "",
		"app-x7k2p label:name=app":                                            "app",
		"app-x7k2p":                                                           "",
		"app-backup customConfigMapVersion=x7k2p label:name=app":              "",
		"app-x7k2p customConfigMapVersion=x7k2p configrev.io/source=other":    "app",
		"app-absent customConfigMapVersion=absent":                            "",
		// A workload's label could not hold these versions, and would be misread.
		"app-v1.2 customConfigMapVersion=v1.2":                                 "",
		"app label:name=app customConfigMapVersion=" + strings.Repeat("a", 64): "",
	} {
		words, got := strings.Fields(object), ""
		if r := RevisionOf(source.ConfigMap, metaOf(words[0], words[1:]...)); r != nil {
			got = r.Source.Name
		}
		equal(t, object, got, want)
	}
}

func TestInvalidAnnotationsOfARevisionAreReplaced(t *testing.T) {
	valid := []string{"customSecretVersion=bd25rtad5s", "configrev.io/content=snapshot", "label:name=app"}
	for annotation, assumed := range map[string]string{
		"customSecretVersion=other":                 "bd25rtad5s",
		"configrev.io/content=":                     "snapshot",
		"configrev.io/source=../app":                "app",
		"configrev.io/sequence=-1":                  "",
		"configrev.io/sequence=9223372036854775807": "",
		"configrev.io/bytes=-1":                     "",
		"configrev.io/bytes=99999999999":            "",
		"configrev.io/leeway=-1h":                   "",
		"configrev.io/leeway=2000000h":              "",
		"configrev.io/since=2999-01-01T00:00:00Z":   "",
		"configrev.io/restored-over=a.b":            "",
		"configrev.io/halted-at=deployment/a; do b": "workload/unknown",
	} {
		key, _, _ := strings.Cut(annotation, "=")
		want := RevisionOf(source.Secret, metaOf("app-bd25rtad5s", valid...))
		want.Repairs = map[string]string{key: assumed}
		if key == HaltedAnnotation {
			want.HaltedAt = assumed
		}
		got := RevisionOf(source.Secret, metaOf("app-bd25rtad5s", append(valid, annotation)...))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", annotation, diff)
		}
	}
	equal(t, "the sequence after the highest", History{{Sequence: maxSequence}}.NextSequence(), maxSequence)
}

func TestOnlyAnObjectWithOurLabelAndNameIsASnapshot(t *testing.T) {
	const ours = " configrev.io/source=app configrev.io/version=a1 label:configrev.io/snapshot=true"
	for object, want := range map[string]bool{
		"app-a1" + ours:          true,
		"app-a1-snapshot" + ours: true,
		"my-copy" + ours:         false,
		"app-a1 configrev.io/source=app configrev.io/version=a1":              false,
		"app-a1 label:configrev.io/snapshot=true":                             false,
		"app-a1" + ours + " configrev.io/version=" + strings.Repeat("a", 300): false,
	} {
		words := strings.Fields(object)
		_, got := SourceOf(source.Secret, metaOf(words[0], words[1:]...), &settings.Config{}).(*Snapshot)
		equal(t, object, got, want)
	}
}

func TestRewindable(t *testing.T) {
	rewindable := func(kind source.Kind, m *metav1.ObjectMeta) bool {
		return SourceOf(kind, m, &settings.Config{}).(*Source).Rewindable()
	}
	equal(t, "ConfigMap", rewindable(source.ConfigMap, metaOf("a")), true)
	equal(t, "with a typo", rewindable(source.ConfigMap, metaOf("a", "configrev.io/rewind=yes")), false)
	equal(t, "controlled", rewindable(source.ConfigMap, controlled(metaOf("a"))), false)
	equal(t, "Secret", rewindable(source.Secret, metaOf("a")), false)
	equal(t, "opted in", rewindable(source.Secret, controlled(metaOf("a", "configrev.io/rewind=true"))), true)
}

func TestMarksThatAnApplierOwnsAreClaimed(t *testing.T) {
	m := metaOf("app", "currentCustomConfigMapVersion=a1", "deployments=web")
	m.ManagedFields = []metav1.ManagedFieldsEntry{{
		Operation: metav1.ManagedFieldsOperationApply, FieldsV1: metav1.NewFieldsV1(`{"f:metadata":{"f:annotations":{"f:deployments":{}}}}`),
	}}
	got := SourceOf(source.ConfigMap, m, &settings.Config{}).(*Source)
	equal(t, "marks", *got.Marks, Marks{"a1", "", "web"})
	equal(t, "claimed", strings.Join(got.Claimed, " "), "deployments")
}

func TestAnEntrysPlaceInHistory(t *testing.T) {
	for annotations, want := range map[string]Entry{
		"deployment.kubernetes.io/revision=3":                                             {Number: 3},
		"deployment.kubernetes.io/revision=3 deployment.kubernetes.io/revision-history=1": {Number: 3, Promoted: true},
		"rollout.argoproj.io/revision=4 rollout.argoproj.io/revision-history=2":           {Number: 4, Promoted: true},
		"deployment.kubernetes.io/revision=x":                                             {},
	} {
		got := EntryOf(&workload.ReplicaSet, metaOf("web-1", strings.Fields(annotations)...), workload.Template{})
		equal(t, annotations, got.Number, want.Number)
		equal(t, annotations, got.Promoted, want.Promoted)
	}
	for written, want := range map[int64]bool{0: false, 1: true} {
		m := metaOf("db-1")
		m.CreationTimestamp = metav1.Unix(1000, 0)
		m.ManagedFields = []metav1.ManagedFieldsEntry{
			{Time: new(metav1.Unix(1000+written, 0)), FieldsV1: metav1.NewFieldsV1(`{"f:revision":{}}`)},
			{Time: new(metav1.Unix(2000, 0)), FieldsV1: metav1.NewFieldsV1(`{"f:metadata":{}}`)},
		}
		equal(t, "a ControllerRevision is promoted", EntryOf(&workload.ControllerRevision, m, workload.Template{}).Promoted, want)
	}
}

func TestAPodThatWasNotRewrittenMissedItsSnapshots(t *testing.T) {
	const label, mapped = "label:configrev.io/delivery=snapshot", "configrev.io/snapshots=configmap/app=app-a1"
	equal(t, "not rewritten", PodOf(metaOf("pod", label, mapped)).Missed, true)
	equal(t, "rewritten", PodOf(metaOf("pod", label, mapped, "configrev.io/delivered=configmap/app=app-a1")).Missed, false)
	equal(t, "no map", PodOf(metaOf("pod", label)).Missed, false)
	equal(t, "no label", PodOf(metaOf("pod", mapped)).Missed, false)
}

func TestWhichRevisionsComeFromABackup(t *testing.T) {
	created := time.Unix(1700000000, 0)
	for name, c := range map[string]struct {
		version, manager string
		age              time.Duration
		owners           int
		want             bool
	}{
		"made by configrev":        {"bd25rtad5s", "configrev", time.Second, 0, false},
		"made by a backup tool":    {"bd25rtad5s", "velero", 0, 0, true},
		"with its earlier manager": {"bd25rtad5s", "configrev", time.Hour, 0, true},
		"since given an owner":     {"bd25rtad5s", "velero", 0, 1, false},
		"made by Configurator":     {"x1y2z", "configurator", 0, 0, false},
	} {
		o := metaOf("app-"+c.version, "customConfigMapVersion="+c.version, "configrev.io/source=app", "configrev.io/since=2023-11-14T20:00:00Z")
		o.SetCreationTimestamp(metav1.NewTime(created))
		o.SetOwnerReferences(make([]metav1.OwnerReference, c.owners))
		o.SetManagedFields([]metav1.ManagedFieldsEntry{
			{Manager: c.manager, Time: &metav1.Time{Time: created.Add(-c.age)}, FieldsV1: metav1.NewFieldsV1(`{"f:spec":{"f:data":{}}}`)},
		})
		if got := RevisionOf(source.ConfigMap, o).FromBackup; got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
