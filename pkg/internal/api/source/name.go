package source

import (
	"crypto/sha256"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

const nameHashLength = 10

// StampKey is the pod-template annotation that names the source's revision.
func (r Ref) StampKey() string {
	prefix := r.Kind.Names().StampPrefix
	return prefix + shorten(r.Name, "_", validation.LabelValueMaxLength-len(prefix))
}

// LabelValue is the value of the name label on the source's revisions.
func (r Ref) LabelValue() string {
	return shorten(r.Name, "_", validation.LabelValueMaxLength)
}

// RevisionName is the name of the source's revision with this version.
func (r Ref) RevisionName(version string) string { return r.suffixed("-" + version) }

// SnapshotNames lists the names that a snapshot may take, best first. The
// second serves when an object that is not ours has the first.
func (r Ref) SnapshotNames(version string) []string {
	return []string{r.RevisionName(version), r.suffixed("-" + version + "-snapshot")}
}

// AbsentName is what a pod mounts in the place of an optional source that it is to do without. No object has that name.
func (r Ref) AbsentName() string { return r.suffixed("-" + Absent + "-snapshot") }

func (r Ref) suffixed(suffix string) string {
	return shorten(r.Name, "-", validation.DNS1123SubdomainMaxLength-len(suffix)) + suffix
}

// ObjectName shortens a name that is too long for an object.
func ObjectName(name string) string { return shorten(name, "-", validation.DNS1123SubdomainMaxLength) }

// IsStampKey reports whether an annotation has the form of a stamp. A user's
// own annotation may have it too, so the form alone never justifies a removal.
func IsStampKey(key string) bool {
	return !strings.Contains(key, "/") &&
		(strings.HasPrefix(key, names[ConfigMap].StampPrefix) || strings.HasPrefix(key, names[Secret].StampPrefix))
}

// shorten cuts a name to limit, ending it with a hash of the whole. Keys and
// label values join the hash with "_", which no source's name can contain, so a
// short form never equals another source's real name.
func shorten(name, joint string, limit int) string {
	if len(name) <= limit {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	// A version that somebody else wrote may leave no room at all.
	head := strings.TrimRight(name[:max(0, limit-len(joint)-nameHashLength)], ".-")
	return head + joint + encode(sum[:])[:nameHashLength]
}
