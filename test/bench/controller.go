package bench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/configrev/configrev/test/harness"
	"github.com/configrev/configrev/test/install"
	"github.com/configrev/configrev/test/proxy"
)

// The controller talks straight to the API server wherever time or memory is
// measured, and through the proxy wherever requests are counted.
type route bool

const (
	direct  route = false
	counted route = true
)

// start replaces the controller, waits until it is ready, and returns when it was launched.
func (s *site) start(ctx context.Context, via route, flags ...string) (launched time.Time, err error) {
	if err := s.stop(); err != nil {
		return launched, err
	}
	opts := install.StartOptions{Flags: slices.Concat([]string{"--settle=0", "--leader-elect=true"}, flags)}
	if via == counted {
		opts.Proxy = s.proxy
		s.proxy.Reset()
	}
	launched = time.Now()
	s.controller, err = s.release.Start(ctx, opts)
	return launched, err
}

// restart is start, and a wait until the controller has caught up.
func (s *site) restart(ctx context.Context, via route, flags ...string) error {
	if _, err := s.start(ctx, via, flags...); err != nil {
		return err
	}
	_, err := s.awaitIdle(ctx)
	return err
}

func (s *site) stop() error {
	if s.controller == nil || s.controller.Exited() {
		return nil
	}
	return s.controller.Stop()
}

// awaitIdle waits until the controller has had no work for a while, and returns when that began.
func (s *site) awaitIdle(ctx context.Context) (since time.Time, err error) {
	const stretch = 1500 * time.Millisecond
	for began := time.Now(); time.Since(began) < time.Hour; {
		pending, err := s.controller.Metric(ctx, "configrev_pending_work")
		switch {
		case err != nil:
			return since, fmt.Errorf("%w\n%s", err, s.controller.Tail(10))
		case pending > 0:
			since = time.Time{}
		case since.IsZero():
			since = time.Now()
		case time.Since(since) >= stretch:
			return since, nil
		}
		// A scrape costs the controller time and memory, so a long wait has few.
		if err := pause(ctx, min(max(time.Since(began)/50, 100*time.Millisecond), 5*time.Second)); err != nil {
			return since, err
		}
	}
	return since, fmt.Errorf("the controller still has work after an hour:\n%s", s.controller.Tail(10))
}

// checkRecorded guards against figures from a controller that left its work undone.
func (s *site) checkRecorded(ctx context.Context) error {
	for kind, want := range map[harness.SourceKind]int{harness.ConfigMap: s.shape.configMaps + len(s.shape.crowds), harness.Secret: s.shape.apps} {
		list, err := s.cluster.Metadata.Resource(kind.RevisionResource()).List(ctx, metav1.ListOptions{Limit: 1})
		if err != nil {
			return err
		}
		have := len(list.Items)
		if list.RemainingItemCount != nil {
			have += int(*list.RemainingItemCount)
		}
		if have < want {
			return fmt.Errorf("the controller is idle with %d revisions of %ss, want %d:\n%s", have, kind, want, s.controller.Tail(10))
		}
	}
	return nil
}

// peakMemory is the kernel's high-water mark of the controller's resident set.
func (s *site) peakMemory() (size, error) { return s.memory("VmHWM") }

// memory reads one figure of the controller's status.
func (s *site) memory(name string) (size, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.controller.PID()))
	if err != nil {
		return 0, fmt.Errorf("memory can be read only on Linux: %w", err)
	}
	_, rest, _ := strings.Cut(string(status), name+":")
	var n size
	if _, err := fmt.Sscan(rest, &n); err != nil {
		return 0, fmt.Errorf("reading %s: %w", name, err)
	}
	return n * kib, nil
}

// liveHeap is what the controller's heap holds after a collection.
func (s *site) liveHeap(ctx context.Context) (size, error) {
	// Buffers that wait for reuse survive one collection.
	for range 3 {
		if _, err := s.controller.Get(ctx, "/debug/pprof/heap?gc=1"); err != nil {
			return 0, err
		}
	}
	live, err := s.controller.Metric(ctx, "go_gc_heap_live_bytes")
	return size(live), err
}

// cpuTime is how long the controller has run on the cores, in user and kernel mode.
func (s *site) cpuTime() (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.controller.PID()))
	if err != nil {
		return 0, fmt.Errorf("CPU time can be read only on Linux: %w", err)
	}
	// Both are in hundredths of a second, in the 12th and 13th field after the program's name.
	_, rest, _ := strings.Cut(string(stat), ") ")
	var user, kernel time.Duration
	if _, err := fmt.Sscan(strings.Join(strings.Fields(rest)[11:], " "), &user, &kernel); err != nil {
		return 0, fmt.Errorf("reading the CPU time: %w", err)
	}
	return (user + kernel) * 10 * time.Millisecond, nil
}

// profiler fetches a path from a process that serves profiles.
type profiler func(ctx context.Context, path string) (string, error)

func (s *site) getFromAPIServer(ctx context.Context, path string) (string, error) {
	body, err := s.cluster.Client.Discovery().RESTClient().Get().RequestURI(path).Timeout(time.Minute).DoRaw(ctx)
	return string(body), err
}

// saveProfile saves one profile, if the run asks for profiles.
func (s *site) saveProfile(ctx context.Context, get profiler, occasion, page string) error {
	if s.run.Profiles == "" {
		return nil
	}
	profile, err := get(ctx, "/debug/pprof/"+page)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.run.Profiles, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.run.Profiles, s.name+"-"+occasion+".pprof"), []byte(profile), 0o644)
}

// profileCPU saves a profile of the controller and one of the API server for every ten seconds until wait is called,
// if the run asks for profiles.
func (s *site) profileCPU(ctx context.Context, occasion string) (wait func() error) {
	var profiling errgroup.Group
	var over atomic.Bool
	for name, get := range map[string]profiler{"cpu": s.controller.Get, "apiserver": s.getFromAPIServer} {
		profiling.Go(func() error {
			for i := 0; s.run.Profiles != "" && !over.Load(); i++ {
				if err := s.saveProfile(ctx, get, fmt.Sprintf("%s-%s-%03d", occasion, name, i), "profile?seconds=10"); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return func() error {
		over.Store(true)
		return profiling.Wait()
	}
}

// requests returns what the proxy has counted, except what no edit causes: open
// watches, the lease, and the reviews of this program's own scrapes.
func (s *site) requests() []proxy.Request {
	return slices.DeleteFunc(s.proxy.Requests(), func(r proxy.Request) bool {
		return r.Verb == "watch" || slices.Contains([]string{"leases", "tokenreviews", "subjectaccessreviews"}, r.Resource)
	})
}
