// Package term writes text for people: tables, colour on a terminal, and
// nothing from the cluster that could steer one.
package term

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
	"k8s.io/apimachinery/pkg/util/duration"
)

// Style is the parameter of an ANSI escape sequence.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Printer writes lines, and keeps the first error.
type Printer struct {
	out    io.Writer
	colour bool
	err    error
	// These are about the columns of the last table.
	header []string
	widths []int
}

// New makes a printer. It uses colour if out is a terminal, unless NO_COLOR is set.
func New(out io.Writer) *Printer {
	file, ok := out.(*os.File)
	return &Printer{
		out: out, colour: ok && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
	}
}

// Err returns the first error of a write.
func (p *Printer) Err() error { return p.err }

// Line writes one plain line.
func (p *Printer) Line(format string, args ...any) { p.Styled(Plain, format, args...) }

// Styled writes one line in a style.
func (p *Printer) Styled(style Style, format string, args ...any) {
	p.write(p.paint(style, Escape(fmt.Sprintf(format, args...))))
}

func (p *Printer) write(line string) {
	if p.err == nil {
		_, p.err = fmt.Fprintln(p.out, line)
	}
}

func (p *Printer) paint(style Style, text string) string {
	if !p.colour || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Escape spells out all that a terminal would not show as it is, apart from tabs.
func Escape(text string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == '\t' || (unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1)) {
			b.WriteRune(r)
		} else {
			quoted := strconv.Quote(text[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		}
		text = text[size:]
	}
	return b.String()
}

// EscapeError returns an error whose lines are escaped, or nil for nil.
func EscapeError(err error) error {
	if err == nil {
		return nil
	}
	return escapedError{err}
}

type escapedError struct{ error }

func (e escapedError) Unwrap() error { return e.error }

func (e escapedError) Error() string {
	lines := strings.Split(e.error.Error(), "\n")
	for i, line := range lines {
		lines[i] = Escape(line)
	}
	return strings.Join(lines, "\n")
}

// Age says how long ago something was, as kubectl does.
func Age(t time.Time) string { return duration.HumanDuration(max(time.Since(t), 0)) }
