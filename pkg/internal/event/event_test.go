package event

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"

	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/object"
)

var (
	config       = &api.Source{Meta: object.Meta{Namespace: "ns", Name: "config", UID: "u1"}}
	errForbidden = apierrors.NewForbidden(schema.GroupResource{}, "config", errors.New("exceeded quota"))
)

// server stores events by name. It needs no lock while one event is in flight at a time.
type server struct {
	corev1client.EventInterface
	stored             []*corev1.Event
	creates, forwarded int
	// refusal is answered in place of a create, lostReply once after one, and failedRead once in place of a get.
	refusal, lostReply, failedRead error
}

func (s *server) Events(string) corev1client.EventInterface { return s }

func (s *server) Get(_ context.Context, name string, _ metav1.GetOptions) (*corev1.Event, error) {
	if err := s.failedRead; err != nil {
		s.failedRead = nil
		return nil, err
	}
	if i := slices.IndexFunc(s.stored, func(e *corev1.Event) bool { return e.Name == name }); i >= 0 {
		return s.stored[i], nil
	}
	return nil, apierrors.NewNotFound(schema.GroupResource{}, name)
}

func (s *server) Create(ctx context.Context, e *corev1.Event, _ metav1.CreateOptions) (_ *corev1.Event, err error) {
	if s.creates++; s.refusal != nil {
		return nil, s.refusal
	}
	if _, err := s.Get(ctx, e.Name, metav1.GetOptions{}); err == nil {
		return nil, apierrors.NewAlreadyExists(schema.GroupResource{}, e.Name)
	}
	s.stored = append(s.stored, e)
	err, s.lostReply = s.lostReply, nil
	return e, err
}

// run is one life of the controller, in virtual time, with a pause after each
// event. It returns how many events were counted.
func (s *server) run(t *testing.T, pause time.Duration, events ...Event) (counted int) {
	synctest.Test(t, func(t *testing.T) {
		r := NewRecorder(s, klog.Logger{}, func(Event) { counted++ })
		r.Forward(func(Event) { s.forwarded++ })
		ctx, stop := context.WithCancel(t.Context())
		go func() {
			defer stop()
			for _, e := range events {
				r.Emit(e)
				time.Sleep(pause)
			}
		}()
		r.Run(ctx, func(context.Context) { time.Sleep(time.Millisecond) })
	})
	return counted
}

func TestEachActionIsAnEvent(t *testing.T) {
	s, rolled := &server{}, New(config, Rolled, "Rolled to %s", "b2")
	if counted := s.run(t, time.Second, rolled, rolled); counted != 2 || len(s.stored) != 2 {
		t.Fatalf("counted %d, stored %v", counted, s.stored)
	}
	want := corev1.ObjectReference{APIVersion: "v1", Kind: "ConfigMap", Namespace: "ns", Name: "config", UID: "u1"}
	if e := s.stored[0]; e.InvolvedObject != want || e.Type != "Normal" || e.Reason != "Rolled" || e.Message != "Rolled to b2" || e.Source.Component != "configrev" {
		t.Errorf("stored %v", e)
	}
}

func TestAStandingEventIsWrittenOnceAcrossRestarts(t *testing.T) {
	s := &server{}
	refused := func(why string) Event { return New(config, WriteRefused, "%s", why).Once("record") }
	if counted := s.run(t, time.Second, refused("first"), refused("second")); counted != 1 {
		t.Errorf("counted %d", counted)
	}
	if s.run(t, time.Second, refused("third")); s.creates != 1 {
		t.Errorf("sent %d creates", s.creates)
	}
	remade := &api.Source{Meta: object.Meta{Namespace: "ns", Name: "config", UID: "u2"}}
	s.run(t, time.Second, refused("").Once("mark"), New(config, InvalidSetting, "record").Standing(), New(remade, WriteRefused, "").Once("record"))
	if len(s.stored) != 4 || s.stored[0].Type != "Warning" {
		t.Errorf("another occasion, reason and object gave %v", s.stored)
	}
}

func TestAStandingEventIsToldAgainOnceItHasExpired(t *testing.T) {
	standing := New(config, InvalidSetting, "bad").Standing()
	if counted := (&server{}).run(t, Lifetime/2, standing, standing, standing); counted != 2 {
		t.Errorf("counted %d in one lifetime and the start of the next", counted)
	}
}

func TestWritesThatFail(t *testing.T) {
	for name, c := range map[string]struct {
		server              server
		stored, least, most int
	}{
		"a lost reply makes no second event": {server{lostReply: errors.New("EOF")}, 1, 2, 2},
		"a refusal is final":                 {server{refusal: errForbidden}, 0, 1, 1},
		"an outage is waited for, a while":   {server{refusal: apierrors.NewServiceUnavailable("down")}, 0, 20, 60},
	} {
		s := &c.server
		if s.run(t, time.Hour, New(config, Rolled, "")); len(s.stored) != c.stored || s.creates < c.least || s.creates > c.most {
			t.Errorf("%s: %d creates stored %d events", name, s.creates, len(s.stored))
		}
	}
}

func TestAStandingEventIsForwardedOnce(t *testing.T) {
	standing := New(config, InvalidSetting, "bad").Standing()
	for name, s := range map[string]*server{
		"written at once":   {},
		"the reply is lost": {lostReply: errors.New("EOF")},
		"the read fails":    {failedRead: errors.New("EOF")},
		"it is refused":     {refusal: errForbidden},
		"it is given up":    {refusal: apierrors.NewServiceUnavailable("down")},
	} {
		if s.run(t, time.Hour, standing); s.forwarded != 1 {
			t.Errorf("%s: forwarded %d times", name, s.forwarded)
		}
		if s.refusal != nil {
			continue
		}
		s.failedRead = errors.New("EOF")
		if s.run(t, time.Hour, standing); s.forwarded != 1 || len(s.stored) != 1 {
			t.Errorf("%s: after a restart, forwarded %d times and stored %d", name, s.forwarded, len(s.stored))
		}
	}
}

func TestAStopWritesWhatIsQueued(t *testing.T) {
	s := &server{}
	if s.run(t, 0, New(config, Rolled, "")); len(s.stored) != 1 {
		t.Errorf("stored %v", s.stored)
	}
}

func TestLongNamesAndMessagesStayValid(t *testing.T) {
	s, long := &server{}, &api.Source{Meta: object.Meta{Namespace: "ns", Name: strings.Repeat("a.", 126) + "a"}}
	s.run(t, time.Second, New(long, Rolled, "x%s", strings.Repeat("é", 2000)))
	if e := s.stored[0]; validation.IsDNS1123Subdomain(e.Name) != nil || len(e.Message) > 1024 || !utf8.ValidString(e.Message) {
		t.Errorf("stored %s with a message of %d bytes", e.Name, len(e.Message))
	}
}

func TestWithNoClientEventsAreOnlyCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		counted := 0
		r := NewRecorder(nil, klog.Logger{}, func(Event) { counted++ })
		r.Emit(New(config, Rolled, ""))
		if counted != 1 || r.Pending() != 0 {
			t.Errorf("counted %d, and %d are pending", counted, r.Pending())
		}
		go r.Run(t.Context(), func(context.Context) {})
	})
}

func TestOnlyRefusalsThatAUserCanFixAreTold(t *testing.T) {
	terminating := apierrors.NewForbidden(schema.GroupResource{}, "config", errors.New("terminating"))
	terminating.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: corev1.NamespaceTerminatingCause}}
	for err, told := range map[error]bool{
		errForbidden: true,
		apierrors.NewInvalid(schema.GroupKind{}, "config", nil):                 true,
		apierrors.NewRequestEntityTooLargeError("limit"):                        true,
		errors.New(`admission webhook "policy.example.com" denied the request`): true,

		nil:         false,
		terminating: false,
		apierrors.NewConflict(schema.GroupResource{}, "config", errors.New("changed")): false,
		apierrors.NewTooManyRequests("slow down", 1):                                   false,
	} {
		events := Refusal(config, "record it", err)
		if (len(events) == 1) != told || (told && (events[0].Occasion == "" || !strings.Contains(events[0].Message, err.Error()))) {
			t.Errorf("%v gave %v", err, events)
		}
	}
}
