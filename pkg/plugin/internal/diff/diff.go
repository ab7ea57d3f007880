// Package diff compares two contents of a source, key by key.
package diff

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/plugin/internal/term"
)

const contextLines = 3

// Diff is how two versions of a source differ.
type Diff struct {
	Source string `json:"source"`
	// FromSource is set if the earlier version is that of another source.
	FromSource string `json:"fromSource,omitempty"`
	From       string `json:"from"`
	To         string `json:"to"`
	// Direction is empty if it is not known.
	Direction Direction `json:"direction,omitempty"`
	// FromType and ToType are set if a Secret's type changed.
	FromType string `json:"fromType,omitempty"`
	ToType   string `json:"toType,omitempty"`
	Keys     []Key  `json:"keys"`
}

// Direction says whether the second of two versions is the later or the earlier content of their source.
type Direction string

// The directions.
const (
	Forward Direction = "forward"
	Back    Direction = "back"
)

// Change is what happened to a key.
type Change string

// The changes.
const (
	Added   Change = "added"
	Removed Change = "removed"
	Changed Change = "changed"
)

// Key is the change of one key.
type Key struct {
	Key    string `json:"key"`
	Change Change `json:"change"`
	// Lines are those of a unified diff. Where there can be none, Summary says why.
	Lines   []string `json:"lines,omitempty"`
	Summary string   `json:"summary,omitempty"`
}

// Side is one version and its content.
type Side struct {
	Version string
	source.Content
}

// Of compares two versions. Unless showSecrets is set, it tells nothing of a
// Secret's values, not even their sizes.
func Of(ref source.Ref, from, to Side, showSecrets bool) *Diff {
	d := &Diff{Source: ref.String(), From: from.Version, To: to.Version, Keys: []Key{}}
	if from.Type != to.Type {
		d.FromType, d.ToType = string(from.Type), string(to.Type)
	}
	for _, name := range source.ChangedKeys(from.Content, to.Content) {
		old, was := from.Value(name)
		now, is := to.Value(name)
		key := Key{Key: name, Change: Changed}
		sizes := fmt.Sprintf("%d bytes -> %d bytes", len(old), len(now))
		if !was {
			key.Change, sizes = Added, fmt.Sprintf("%d bytes", len(now))
		} else if !is {
			key.Change, sizes = Removed, fmt.Sprintf("%d bytes", len(old))
		}
		switch {
		case ref.Kind == source.Secret && !showSecrets:
			key.Summary = fmt.Sprintf("value %s; --show-secrets shows it", key.Change)
		case key.Change == Changed && bytes.Equal(old, now):
			key.Summary = "moved between data and binaryData"
		case from.isBinary(ref.Kind, name) || to.isBinary(ref.Kind, name):
			key.Summary = fmt.Sprintf("binary value %s: %s", key.Change, sizes)
		case len(old)+len(now) == 0:
			key.Summary = fmt.Sprintf("empty value %s", key.Change)
		default:
			key.Lines = unified(string(old), string(now))
		}
		d.Keys = append(d.Keys, key)
	}
	return d
}

// isBinary goes by the value for a Secret, which keeps text as bytes too.
func (s Side) isBinary(kind source.Kind, key string) bool {
	value, inBinary := s.Binary[key]
	return inBinary && (kind == source.ConfigMap || !utf8.Valid(value) || bytes.IndexByte(value, 0) >= 0)
}

func unified(from, to string) []string {
	// Most one-line values have no final newline, so that is told only where the two differ in it.
	end := "\n"
	if from != "" && to != "" && strings.HasSuffix(from, "\n") != strings.HasSuffix(to, "\n") {
		end = "\n\\ No newline at end of value\n"
	}
	split := func(text string) []string {
		lines := slices.Collect(strings.Lines(text))
		if text != "" && !strings.HasSuffix(text, "\n") {
			lines[len(lines)-1] += end
		}
		return lines
	}
	// It fails only if its buffer does.
	text, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: split(from), B: split(to), Context: contextLines})
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// Print writes the diff.
func (d *Diff) Print(p *term.Printer) {
	switch d.Direction {
	case Forward:
		p.Line("%s, forward from %s to the later %s:", d.Source, d.From, d.To)
	case Back:
		p.Line("%s, back from %s to the earlier %s:", d.Source, d.From, d.To)
	}
	if d.FromType != d.ToType {
		p.Styled(term.Bold, "type changed from %s to %s", d.FromType, d.ToType)
	} else if len(d.Keys) == 0 {
		p.Line("%s has the same content at %s and %s.", cmp.Or(d.FromSource, d.Source), d.From, d.To)
	}
	styles := map[byte]term.Style{'-': term.Red, '+': term.Green, '@': term.Cyan}
	for _, key := range d.Keys {
		p.Styled(term.Bold, "--- %s@%s/%s", cmp.Or(d.FromSource, d.Source), d.From, key.Key)
		p.Styled(term.Bold, "+++ %s@%s/%s", d.Source, d.To, key.Key)
		if key.Summary != "" {
			p.Line("(%s)", key.Summary)
		}
		for _, line := range key.Lines {
			p.Styled(styles[line[0]], "%s", line)
		}
	}
}
