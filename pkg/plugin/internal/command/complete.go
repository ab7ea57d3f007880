package command

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/internal/monitor"
	"github.com/configrev/configrev/pkg/plugin/internal/inventory"
	"github.com/configrev/configrev/pkg/plugin/internal/target"
)

// A shell waits for a completion, and has no place for an error: one that fails offers nothing.
const completionTimeout = 5 * time.Second

func complete(cmd *cobra.Command, flag string, f cobra.CompletionFunc) {
	// It fails only for a flag that was not defined.
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, f))
}

func offer(typed string, words []string) ([]string, cobra.ShellCompDirective) {
	return slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, typed) }),
		cobra.ShellCompDirectiveNoFileComp
}

func (p *plugin) offerFrom(
	cmd *cobra.Command, typed string, find func(*inventory.Inventory) []string,
) ([]string, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	s, err := p.inventory(ctx, false)
	if err != nil {
		return offer(typed, nil)
	}
	return offer(typed, find(s))
}

// completeTarget completes KIND/NAME and KIND NAME, and then what more offers.
func (p *plugin) completeTarget(
	want target.Class, more func(s *inventory.Inventory, t target.Target, rest []string) []string,
) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		names := func(word, prefix string) ([]string, cobra.ShellCompDirective) {
			return p.offerFrom(cmd, typed, func(s *inventory.Inventory) (words []string) {
				if t := target.OfKind(word); t.Class&want != 0 {
					for _, name := range s.Names(t) {
						words = append(words, prefix+name)
					}
				}
				return words
			})
		}
		switch word, _, joined := strings.Cut(typed, "/"); {
		case len(args) == 0 && joined:
			return names(word, word+"/")
		case len(args) == 0:
			var kinds []string
			for _, kind := range want.Words() {
				kinds = append(kinds, kind+"/")
			}
			kinds, directive := offer(typed, kinds)
			return kinds, directive | cobra.ShellCompDirectiveNoSpace
		case len(args) == 1 && !strings.Contains(args[0], "/"):
			return names(args[0], "")
		}
		t, rest, err := target.Take(args, want)
		if err != nil || more == nil {
			return offer(typed, nil)
		}
		return p.offerFrom(cmd, typed, func(s *inventory.Inventory) []string { return more(s, t, rest) })
	}
}

// completeFlag completes a flag whose values depend on the command's target.
func (p *plugin) completeFlag(want target.Class, values func(*inventory.Inventory, target.Target) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		t, err := target.One(args, want)
		if err != nil {
			return offer(typed, nil)
		}
		return p.offerFrom(cmd, typed, func(s *inventory.Inventory) []string { return values(s, t) })
	}
}

func versionsOf(s *inventory.Inventory, t target.Target) (versions []string) {
	for _, r := range s.Graph.History(t.Ref().In(s.Namespace)) {
		versions = append(versions, r.Version)
	}
	return versions
}

func readersOf(s *inventory.Inventory, t target.Target, named []string) (readers []string) {
	for _, w := range s.Graph.Readers(t.Ref().In(s.Namespace)) {
		if !slices.Contains(named, w.String()) {
			readers = append(readers, w.String())
		}
	}
	return readers
}

func entryNumbers(s *inventory.Inventory, t target.Target) []string {
	w, err := s.FindWorkload(t)
	if err != nil {
		return nil
	}
	return s.EntryNumbers(w)
}

func (p *plugin) completeKubeFlags(root *cobra.Command) {
	complete(root, "context", func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		config, _ := p.kube.ToRawKubeConfigLoader().RawConfig()
		return offer(typed, slices.Sorted(maps.Keys(config.Contexts)))
	})
	complete(root, "namespace", func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return offer(typed, p.namespaces(cmd.Context()))
	})
}

func (p *plugin) namespaces(ctx context.Context) (names []string) {
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	config, err := p.restConfig()
	if err != nil {
		return nil
	}
	client, err := kube.New(config, true)
	if err != nil {
		return nil
	}
	list, err := client.Metadata.Resource(monitor.Namespaces.Resource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil
	}
	for _, item := range list.Items {
		names = append(names, item.Name)
	}
	return names
}
