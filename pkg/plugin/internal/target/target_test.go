package target

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/api/workload"
)

func TestOne(t *testing.T) {
	for args, want := range map[string]*Target{
		"cm/a.b":        {Class: Source, Kind: source.ConfigMap, Name: "a.b"},
		"ConfigMaps a":  {Class: Source, Kind: source.ConfigMap, Name: "a"},
		"secrets.v1./a": {Class: Source, Kind: source.Secret, Name: "a"},
		"customsecret.configurator.gopaddle.io/a": {Class: Revision, Kind: source.Secret, Name: "a"},
		"": nil, "cm": nil, "cm/": nil, "/a": nil, "cm/a/b": nil, "cm/a b": nil, "deploy/a": nil,
	} {
		got, err := One(strings.Fields(args), Source|Revision)
		if (err != nil) != (want == nil) || (want != nil && got != *want) {
			t.Errorf("%q: got %+v, %v; want %+v", args, got, err, want)
		}
	}
}

func TestIs(t *testing.T) {
	for word, want := range map[string]bool{
		"deploy": true, "Deployment": true, "deployments.apps": true, "deployments.v1.apps": true,
		"deployments.example.com": false, "ds": false,
	} {
		if got := OfKind(word).Is(&workload.Deployment); got != want {
			t.Errorf("%q is a Deployment: %t, want %t", word, got, want)
		}
	}
}

func TestWorkloads(t *testing.T) {
	got, err := List(strings.Fields("ds/a deploy b c sts/d"), Workload)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, w := range got {
		names = append(names, w.Word+"/"+w.Name)
	}
	if diff := cmp.Diff([]string{"ds/a", "deploy/b", "deploy/c", "sts/d"}, names); diff != "" {
		t.Error(diff)
	}
}
