package api

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
)

// The annotations of a revision that say who changed its source. Each holds JSON, and no decision depends on them.
const (
	// WrittenAnnotation holds a Write.
	WrittenAnnotation = "configrev.io/written"
	// UndosAnnotation holds Undos.
	UndosAnnotation = "configrev.io/undos"
)

const (
	longestName  = 128
	longestCause = 256
	mostUndos    = 4
)

// Write says who wrote something, when and why. All but the time may be unknown.
type Write struct {
	Time time.Time `json:"time"`
	// Manager is the field manager, and User the user's name if admission saw the write.
	Manager string `json:"manager,omitempty"`
	User    string `json:"user,omitempty"`
	// Cause is the source's kubernetes.io/change-cause or, in an Undo, how the undo was made.
	Cause string `json:"cause,omitempty"`
	// EarlierCause has the annotation instead if it is left over from an earlier write, and so does not explain this one.
	EarlierCause string `json:"earlierCause,omitempty"`
}

// Bounded returns the write with its texts cut to one short line each.
func (w Write) Bounded() Write {
	return Write{
		Time: w.Time.UTC().Truncate(time.Second), Manager: intern(oneLine(w.Manager, longestName)),
		User: oneLine(w.User, longestName), Cause: oneLine(w.Cause, longestCause),
		EarlierCause: oneLine(w.EarlierCause, longestCause),
	}
}

// After returns the write as the one that follows a revision's, which may be nil. The annotation stays on a source
// until somebody changes it, so a cause that the last write had too is not taken for this one's.
func (w Write) After(last *Revision) Write {
	if last != nil && last.Written != nil && w.Bounded().Cause == cmp.Or(last.Written.Cause, last.Written.EarlierCause) {
		w.Cause, w.EarlierCause = "", w.Cause
	}
	return w
}

func oneLine(text string, most int) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	runes := []rune(strings.Join(words, " "))
	if len(runes) > most {
		return string(runes[:most-len("...")]) + "..."
	}
	return string(runes)
}

// String is a phrase such as "by alice (kubectl-edit) at TIME: CAUSE".
func (w Write) String() string {
	text := "at " + w.Time.Format(time.RFC3339)
	switch {
	case w.User != "" && w.Manager != "":
		text = fmt.Sprintf("by %s (%s) %s", w.User, w.Manager, text)
	case w.User != "" || w.Manager != "":
		text = fmt.Sprintf("by %s%s %s", w.User, w.Manager, text)
	}
	if w.Cause != "" {
		text += fmt.Sprintf(": %q", w.Cause)
	}
	return text
}

// Annotation returns the value of WrittenAnnotation.
func (w Write) Annotation() string {
	// Only a time outside the years 0 to 9999 fails, and an empty value is no annotation.
	raw, _ := json.Marshal(w.Bounded())
	return string(raw)
}

// Undo is an undo or a rollback. It is kept on the revision that it went back to, since a restore writes to that one
// anyway.
type Undo struct {
	Write
	// From is the version that was taken back. FromSequence tells this from another time that it was current.
	From         string `json:"from"`
	FromSequence int64  `json:"fromSequence"`
}

// Undos are the last few that went back to one revision, oldest first.
type Undos []Undo

// With returns the undos with one more, unless that content is already known to have been taken back.
func (u Undos) With(undo Undo) Undos {
	if slices.ContainsFunc(u, func(o Undo) bool { return o.From == undo.From && o.FromSequence == undo.FromSequence }) {
		return u
	}
	return append(slices.Clone(u), undo).bounded()
}

func (u Undos) bounded() Undos {
	var kept Undos
	for _, undo := range u[max(len(u)-mostUndos, 0):] {
		undo.Write, undo.From = undo.Bounded(), oneLine(undo.From, longestName)
		kept = append(kept, undo)
	}
	return kept
}

// Annotation returns the value of UndosAnnotation.
func (u Undos) Annotation() string {
	if len(u) == 0 {
		return ""
	}
	raw, _ := json.Marshal(u.bounded())
	return string(raw)
}

// TakenBack returns the undo or rollback that left a revision since it last became current, or nil.
func (h History) TakenBack(r *Revision) *Write {
	for _, target := range h {
		for _, undo := range target.Undos {
			// While RestoredOver is set, the restore has not landed.
			if undo.From == r.Version && undo.FromSequence == r.Sequence && target.RestoredOver != r.Version {
				return &undo.Write
			}
		}
	}
	return nil
}

// parseAuthors reads WrittenAnnotation or UndosAnnotation.
func (r *Revision) parseAuthors(key, value string) {
	var write Write
	var undos Undos
	switch {
	case key == WrittenAnnotation && json.Unmarshal([]byte(value), &write) == nil && !write.Time.IsZero():
		r.Written = new(write.Bounded())
	case key == UndosAnnotation && json.Unmarshal([]byte(value), &undos) == nil:
		r.Undos = undos.bounded()
	default:
		r.repair(key, "")
	}
}
