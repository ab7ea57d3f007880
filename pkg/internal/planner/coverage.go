package planner

import (
	"strings"

	"github.com/configrev/configrev/pkg/internal/api/settings"
)

// Coverage is what protection does for a workload and one source, as far as their settings say.
type Coverage struct {
	// Gap is a clause that says why a bad change of the source would not be taken back, and Setting what closes that gap.
	Gap, Setting string
	// Snapshot means that the workload's next roll gives its pods a snapshot of the source.
	Snapshot bool
}

// CoverageOf needs no more of the source than its Read, its Object and the settings that come from that.
func (f *Facts) CoverageOf(s *Source) Coverage {
	name := s.Ref.String()
	gap := func(why, setting string) Coverage { return Coverage{Gap: why, Setting: setting} }
	refusal, _, _ := strings.Cut(f.Refusal(s), "; ")
	switch {
	case !f.Policy.Guarded():
		return gap("the workload is not protected", settings.ProtectKey+`: "true"`)
	case !f.Policy.UndoOnFailure:
		return gap("its "+settings.OnFailureKey+" is not undo", settings.OnFailureKey+": undo")
	case s.Ignored:
		return gap(name+" is ignored because of "+s.By, "")
	case s.Excluded != "":
		return gap("configrev leaves "+name+" alone", "")
	case f.methodFor(s) == settings.Never:
		return gap(name+" is left to the program to reload, by "+settings.MethodKey+": never",
			settings.MethodKey+": stagedWhenShared on "+name)
	case s.Shared && f.methodFor(s) == settings.IgnoreWhenShared:
		return gap(name+" is shared, and rolls nobody under ignoreWhenShared", settings.MethodKey+": stagedWhenShared on "+name)
	case refusal != "":
		return gap(refusal, "")
	case f.isDeclared(s):
		return gap("its manifest sets the stamp of "+name+", and would set it again", "")
	case f.mayHoldBack(s):
		return Coverage{Snapshot: f.wantsSnapshot(s)}
	case s.Object.Settings.Rewind == settings.Off:
		return gap(name+" has "+settings.RewindKey+`: "false"`, settings.RewindKey+`: "true" on `+name)
	case !s.Rewindable && s.Object.Controlled:
		return gap("a controller owns "+name, settings.RewindKey+`: "true" on `+name)
	case !s.Rewindable:
		return gap("its pods read "+name+" itself, and a Secret is not restored", settings.RewindKey+`: "true" on `+name)
	case s.Shared:
		return gap("its pods read "+name+" itself, and a source that others read too is not restored", "")
	}
	return Coverage{}
}
