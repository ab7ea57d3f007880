// Package target reads the names of objects in the forms that kubectl takes.
package target

import (
	"fmt"
	"slices"
	"strings"

	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
)

// Class is what sort of object a target is. Classes combine with |.
type Class uint8

// The classes.
const (
	Source Class = 1 << iota
	Revision
	Workload
)

// Target is an object that the user named.
type Target struct {
	Class Class
	// Kind is that of a source, or of a revision's source.
	Kind source.Kind
	// Word is a workload's kind as it was typed, in lower case.
	Word string
	Name string
}

// Ref names a source.
func (t Target) Ref() source.Ref { return source.Ref{Kind: t.Kind, Name: t.Name} }

// IsNamespace reports whether the target names a namespace. Its class is then Workload, as for any unknown kind.
func (t Target) IsNamespace() bool {
	return slices.Contains([]string{"ns", "namespace", "namespaces"}, t.Word)
}

var shortNames = map[string]string{"deploy": "deployment", "sts": "statefulset", "ds": "daemonset", "ro": "rollout"}

// Is reports whether the target's word stands for a kind of workload.
func (t Target) Is(kind *workload.Kind) bool {
	word, group, _ := strings.Cut(t.Word, ".")
	if long, ok := shortNames[word]; ok {
		word = long
	}
	r := kind.Resource
	return (word == strings.ToLower(kind.Name) || word == r.Resource) &&
		slices.Contains([]string{"", r.Group, r.Version + "." + r.Group}, group)
}

// OfKind reads a kind. One that it does not know may be a custom kind of workload.
func OfKind(word string) Target {
	word = strings.ToLower(word)
	bare, _, _ := strings.Cut(word, ".")
	if kind, ok := source.ParseKind(bare); ok {
		return Target{Class: Source, Kind: kind}
	}
	for _, kind := range source.Kinds {
		if n := kind.Names(); bare == n.RevisionShort || bare == n.RevisionResource.Resource ||
			bare == strings.ToLower(n.RevisionKind) {
			return Target{Class: Revision, Kind: kind}
		}
	}
	return Target{Class: Workload, Word: word}
}

// OfWorkload names a workload.
func OfWorkload(kind *workload.Kind, name string) Target {
	return Target{Class: Workload, Word: kind.Resource.GroupResource().String(), Name: name}
}

// Take reads KIND/NAME or KIND NAME from the front of args, and returns the rest.
func Take(args []string, want Class) (Target, []string, error) {
	if len(args) == 0 {
		return Target{}, nil, fmt.Errorf("name %s", want.forms())
	}
	word, name, joined := strings.Cut(args[0], "/")
	rest := args[1:]
	if !joined && len(rest) > 0 {
		name, rest = rest[0], rest[1:]
	}
	t := OfKind(word)
	if t.Name = name; word == "" || name == "" || strings.Contains(name, "/") || t.Class&want == 0 {
		return Target{}, nil, fmt.Errorf("cannot use %q: name %s", strings.Join(args[:len(args)-len(rest)], " "),
			want.forms())
	}
	return t, rest, nil
}

// One is Take for a command that has no other argument.
func One(args []string, want Class) (Target, error) {
	t, rest, err := Take(args, want)
	if err == nil && len(rest) > 0 {
		err = fmt.Errorf("unexpected argument %q: this command takes one object", rest[0])
	}
	return t, err
}

// List reads a list of objects. As with kubectl, "deploy a b" names two.
func List(args []string, want Class) ([]Target, error) {
	var all []Target
	for len(args) > 0 {
		t, rest, err := Take(args, want)
		if err != nil {
			return nil, err
		}
		all = append(all, t)
		for !strings.Contains(args[0], "/") && len(rest) > 0 && !strings.Contains(rest[0], "/") {
			t.Name, rest = rest[0], rest[1:]
			all = append(all, t)
		}
		args = rest
	}
	return all, nil
}

// Words returns the usual spelling of each built-in kind in the class.
func (c Class) Words() []string {
	var words []string
	if c&Source != 0 {
		words = append(words, "configmap", "secret")
	}
	if c&Revision != 0 {
		words = append(words, "ccm", "ccs")
	}
	if c&Workload != 0 {
		words = append(words, "deployment", "statefulset", "daemonset")
	}
	return words
}

func (c Class) forms() string {
	words := c.Words()
	last := len(words) - 1
	return "a " + strings.Join(words[:last], ", ") + " or " + words[last] + ", as in " + words[0] + "/NAME"
}
