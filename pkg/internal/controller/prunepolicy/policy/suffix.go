package policy

import (
	"strconv"
	"strings"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
)

// The hash that kustomize appends to the names that it generates.
const (
	hashAlphabet = "2456789bcdfghkmt"
	hashLength   = 10
)

// parseName reports whether a name is a prefix and then nothing but a suffix.
// The number of a hash is 0.
func parseName(name, prefix string, suffix configrev.Suffix) (int64, bool) {
	rest, found := strings.CutPrefix(name, prefix)
	switch {
	case !found || prefix == "":
		return 0, false
	case suffix == configrev.SuffixHash:
		return 0, len(rest) == hashLength && strings.Trim(rest, hashAlphabet) == ""
	}
	return parseNumber(rest)
}

// IsMember reports whether a name is a prefix and then a suffix of either form.
func IsMember(name, prefix string) bool {
	_, numbered := parseName(name, prefix, configrev.SuffixNumber)
	_, hashed := parseName(name, prefix, configrev.SuffixHash)
	return numbered || hashed
}

// parseNumber takes only the one way that a tool would write a number, so that
// two names never have the same place in a family.
func parseNumber(text string) (int64, bool) {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil || number < 0 || strconv.FormatInt(number, 10) != text {
		return 0, false
	}
	return number, true
}
