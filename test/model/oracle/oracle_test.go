package oracle

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

var (
	app = ID{"ConfigMap", "app"}
	web = ID{"Deployment", "web"}
)

// story writes a history by hand. Each content has one key, whose value is also its version.
type story struct {
	*Oracle
	objection error
}

func (s *story) write(by Author, object *Object, deleted bool) {
	object.UID = types.UID(object.ID().String())
	if err := s.Observe(Write{At: s.now + 1, Object: object, By: by, Deleted: deleted}); s.objection == nil {
		s.objection = err
	}
}

func (s *story) source(by Author, value, method string) {
	meta := metav1.ObjectMeta{Name: app.Name, Annotations: map[string]string{"updateMethod": method}}
	s.write(by, &Object{Kind: app.Kind, ObjectMeta: meta, Content: Content{"k": value}}, false)
}

func revision(value string, current bool, owner ID) *Object {
	meta := metav1.ObjectMeta{Name: "app-" + value, OwnerReferences: []metav1.OwnerReference{{UID: types.UID(owner.String())}}}
	if current {
		meta.Labels = map[string]string{"current": "true"}
	}
	return &Object{Kind: "CustomConfigMap", ObjectMeta: meta, Content: Content{"k": value}}
}

// record makes a value's revision the only current one.
func (s *story) record(value string) {
	for _, r := range s.storesOf(app) {
		s.write(Others, revision(r.Content["k"], false, app), false)
	}
	s.write(Others, revision(value, true, app), false)
}

func (s *story) edit(value string) { s.source(User, value, ""); s.record(value) }

func stampedAs(id ID, value string) *Object {
	template := &corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{"ccm-app": value}}}
	return &Object{Kind: id.Kind, ObjectMeta: metav1.ObjectMeta{Name: id.Name}, Template: template, Observed: true}
}

func (s *story) stamp(by Author, value string) { s.write(by, stampedAs(web, value), false) }

// restart is a roll that keeps the stamp.
func (s *story) restart(value, at string) {
	w := stampedAs(web, value)
	w.Template.Annotations["configrev.io/restartedAt"] = at
	s.write(Others, w, false)
}

func (s *story) prune(value string) { s.write(Others, revision(value, false, app), true) }

func (s *story) finish() {
	if s.objection == nil {
		s.objection = s.Outstanding()
	}
}

func TestOracle(t *testing.T) {
	// Each story goes on from here: the source went a, b, the workload followed, and a is not pruned yet.
	for name, test := range map[string]struct {
		story func(*story)
		want  string
	}{
		"an edit rolls": {func(s *story) { s.edit("c"); s.stamp(Others, "c"); s.prune("a"); s.prune("b"); s.finish() }, ""},
		"an undo restores": {func(s *story) {
			s.stamp(UserUndo, "a")
			s.source(Others, "a", "")
			s.record("a")
			s.prune("b")
			s.finish()
		}, ""},
		"a stale view rolls through an overtaken edit": {func(s *story) { s.edit("c"); s.edit("d"); s.stamp(Others, "c"); s.stamp(Others, "d") }, ""},
		"an edit does not roll":                        {func(s *story) { s.edit("c"); s.finish() }, "missed roll"},
		"a roll goes backwards":                        {func(s *story) { s.edit("c"); s.edit("d"); s.stamp(Others, "d"); s.stamp(Others, "c") }, "needless roll"},
		"an undo is rolled forward":                    {func(s *story) { s.stamp(UserUndo, "a"); s.stamp(Others, "b") }, "needless roll"},
		"a late start after a revert":                  {func(s *story) { s.edit("c"); s.edit("b"); s.restart("b", "1") }, ""},
		"two late starts after one revert":             {func(s *story) { s.edit("c"); s.edit("b"); s.restart("b", "1"); s.restart("b", "2") }, "needless roll"},
		"a late start after a label":                   {func(s *story) { s.source(User, "b", ""); s.restart("b", "1") }, "needless roll"},
		"the same under a new leader":                  {func(s *story) { s.source(User, "b", ""); s.TookOver(); s.restart("b", "1") }, ""},
		"a late start with no revert":                  {func(s *story) { s.restart("b", "1") }, "needless roll"},
		"a source set to never rolls": {func(s *story) {
			s.source(User, "b", "never")
			s.Quiet()
			s.source(User, "c", "never")
			s.record("c")
			s.stamp(Others, "c")
		}, "needless roll"},
		"a source changes with no undo": {func(s *story) { s.source(Others, "a", "") }, "wrong overwrite"},
		"a restore overwrites an edit":  {func(s *story) { s.stamp(UserUndo, "a"); s.edit("c"); s.source(Others, "a", "") }, "wrong overwrite"},
		"a restore is repeated": {func(s *story) {
			s.stamp(UserUndo, "a")
			s.source(Others, "a", "")
			s.edit("b")
			s.source(Others, "a", "")
		}, "wrong overwrite"},
		"an undo does not restore":            {func(s *story) { s.stamp(UserUndo, "a"); s.finish() }, "missed restore"},
		"a stamp comes before its revision":   {func(s *story) { s.source(User, "c", ""); s.stamp(Others, "c") }, "missing revision"},
		"a revision is pruned under a stamp":  {func(s *story) { s.prune("b") }, "wrong delete"},
		"a revision that nothing holds stays": {func(s *story) { s.finish() }, "nothing holds"},
		"a pod reads the live source": {func(s *story) {
			pod := stampedAs(ID{"Pod", "web-1"}, "a")
			pod.Template.Labels = map[string]string{"configrev.io/delivery": "snapshot"}
			s.objection = s.CheckStart(pod, app, "", Content{"k": "b"}, app.Name)
		}, "wrong content"},
	} {
		t.Run(name, func(t *testing.T) {
			s := &story{Oracle: New([]ID{app}, []Read{{Workload: web, Source: app}})}
			s.edit("a")
			s.stamp(User, "a")
			s.edit("b")
			s.stamp(Others, "b")
			s.Quiet()
			test.story(s)
			if (s.objection == nil) != (test.want == "") || s.objection != nil && !strings.Contains(s.objection.Error(), test.want) {
				t.Errorf("the oracle says %v, want %q", s.objection, test.want)
			}
		})
	}
}
