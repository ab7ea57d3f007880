package manager

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/configrev/configrev/pkg/internal/kube"
)

func TestTheDowntimeIsDatedByTheElectionsLease(t *testing.T) {
	api := http.NewServeMux()
	api.HandleFunc("/apis/coordination.k8s.io/v1/namespaces/locks/leases/leader", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"spec": {"renewTime": "2026-01-02T03:04:05.000000Z"}}`)
	})
	server := httptest.NewServer(api)
	defer server.Close()
	client, err := kube.New(&rest.Config{Host: server.URL}, false)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		options Options
		known   bool
	}{
		{Options{Namespace: "locks", Release: "leader"}, true},
		{Options{Namespace: "system", Release: "configrev", LeaseNamespace: "locks", LeaseName: "leader"}, true},
		{Options{Namespace: "locks", Release: "leader", LeaseName: "other"}, false},
	} {
		m := &Manager{client: client, options: c.options}
		m.readLease(t.Context())
		if known := m.lastRenewal.Load() != nil; known != c.known {
			t.Errorf("with %+v the last renewal is known: %t", c.options, known)
		}
	}
}
