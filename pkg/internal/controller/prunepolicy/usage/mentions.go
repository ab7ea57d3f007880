package usage

import (
	"regexp"
	"strings"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/controller/prunepolicy/policy"
)

// Mentions finds the names of possible members in free text, such as --config=shop/app-3. Text does not say which kind
// it means, so a name counts for both. A false find only keeps a member for longer.
type Mentions struct{ pattern *regexp.Regexp }

// MentionsOf looks for the names that have a prefix of one of the policies.
func MentionsOf(policies []*configrev.PrunePolicy) Mentions {
	var quoted []string
	for _, p := range policies {
		for _, prefix := range p.Spec.Prefixes {
			quoted = append(quoted, regexp.QuoteMeta(prefix))
		}
	}
	// A name does not begin within a word. It may follow a shell's ${NAME:-, or an escape such as \n or %2F. The prefixes
	// come from JSON, so they are valid UTF-8.
	pattern := regexp.MustCompile(`(?:^|[^a-z0-9-]|[^a-z0-9]-|\\[a-z]|%[0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4})((` + strings.Join(quoted, "|") + `)[a-z0-9]+)`)
	pattern.Longest()
	return Mentions{pattern}
}

// In returns what the texts name. Self is the ConfigMap that holds them, if one does. Its own family does not count, or
// members that each name the one before would all stay for ever.
func (m Mentions) In(self string, texts ...string) []source.Ref {
	var found refs
	for _, text := range texts {
		for _, match := range m.pattern.FindAllStringSubmatch(text, -1) {
			if name, prefix := match[1], match[2]; !policy.IsMember(self, prefix) {
				// The name would otherwise keep the whole text in memory.
				name = strings.Clone(name)
				found.add(source.ConfigMap, name)
				found.add(source.Secret, name)
			}
		}
	}
	return found
}
