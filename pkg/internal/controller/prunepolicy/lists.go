package prunepolicy

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	configrev "github.com/configrev/configrev/pkg/apis/configrev/v1alpha1"
	"github.com/configrev/configrev/pkg/internal/api"
	"github.com/configrev/configrev/pkg/internal/api/settings"
	"github.com/configrev/configrev/pkg/internal/api/source"
	"github.com/configrev/configrev/pkg/internal/controller/prunepolicy/policy"
	"github.com/configrev/configrev/pkg/internal/controller/prunepolicy/usage"
	"github.com/configrev/configrev/pkg/internal/graph"
	"github.com/configrev/configrev/pkg/internal/kube"
	"github.com/configrev/configrev/pkg/internal/monitor"
)

// contentPageSize is small, since each ConfigMap may have a mebibyte.
const contentPageSize = 16

// listCache has what policies need to know of a namespace, and metadata watches do not
// show. It keeps a summary of each list until a watch shows that the list would be different.
type listCache struct {
	client    *kube.Client
	graph     *graph.Graph
	namespace string

	policies  []*configrev.PrunePolicy // nil when out of date
	summaries map[schema.GroupResource]*summary
	// pruned has each policy's deletes. It is taken from the status when a policy is first listed.
	pruned map[types.UID]*policy.PruneLog
}

// summary is what is kept of one list.
type summary struct {
	objects []policy.Object
	pods    map[types.UID][]policy.Pod
	users   map[source.Ref]string
	owners  map[types.UID][]types.UID
}

func (l *listCache) forget(outdated []schema.GroupResource) {
	if l.summaries == nil || slices.Contains(outdated, allLists) {
		l.policies, l.summaries = nil, map[schema.GroupResource]*summary{}
	}
	for _, list := range outdated {
		delete(l.summaries, list)
		if list == source.ConfigMap.Names().Resource.GroupResource() {
			delete(l.summaries, contentList)
		}
	}
}

func (l *listCache) readPolicies(ctx context.Context) error {
	if l.policies != nil {
		return nil
	}
	policies := []*configrev.PrunePolicy{}
	pruned := map[types.UID]*policy.PruneLog{}
	page := func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return l.client.Policies.Get().Namespace(l.namespace).Resource(policyKind.Resource.Resource).
			SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion).Do(ctx).Get()
	}
	_, err := kube.Each(ctx, page, func(obj runtime.Object) error {
		if p := obj.(*configrev.PrunePolicy).DeepCopy(); p.DeletionTimestamp == nil {
			p.Spec.DryRun = p.Spec.DryRun || l.graph.Config().DryRun
			p.ManagedFields, p.Annotations = nil, nil
			policies = append(policies, p)
			pruned[p.UID] = cmp.Or(l.pruned[p.UID], policy.PruneLogOf(&p.Status))
		}
		return nil
	})
	// Without its CRD there is no policy.
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("listing prunepolicies: %w", err)
	}
	l.policies, l.pruned = policies, pruned
	return nil
}

// fill adds the lists to facts, and takes those that it does not have. The users of members
// are costly to list, so they are left out while the policies keep every member anyway.
func (l *listCache) fill(ctx context.Context, facts *policy.Facts) error {
	config := l.graph.Config()
	facts.Policies, facts.NoSecrets = l.policies, !config.Secrets
	facts.Users, facts.Owners = map[source.Ref]string{}, map[types.UID][]types.UID{}
	for _, kind := range monitor.SourceKinds(config) {
		list := func(into *summary) error { return l.listObjects(ctx, kind, into) }
		if err := l.add(facts, kind.Names().Resource.GroupResource(), list); err != nil {
			return err
		}
	}
	if err := l.add(facts, selectedPodLists, func(into *summary) error { return l.listPods(ctx, into) }); err != nil {
		return err
	}
	facts.Pods = l.summaries[selectedPodLists].pods
	if !policy.HasSurplus(facts) {
		return nil
	}
	mentions := usage.MentionsOf(l.policies)
	for _, resource := range userResources(config) {
		list := func(into *summary) error { return l.listUsers(ctx, resource, mentions, into) }
		if err := l.add(facts, resource, list); err != nil {
			return err
		}
	}
	return l.add(facts, contentList, func(into *summary) error { return l.listContent(ctx, mentions, into) })
}

func (l *listCache) add(facts *policy.Facts, resource schema.GroupResource, list func(*summary) error) error {
	s := l.summaries[resource]
	if s == nil {
		s = &summary{users: map[source.Ref]string{}, owners: map[types.UID][]types.UID{}}
		if err := list(s); err != nil {
			return fmt.Errorf("listing %s: %w", resource, err)
		}
		l.summaries[resource] = s
	}
	facts.Objects = append(facts.Objects, s.objects...)
	maps.Copy(facts.Owners, s.owners)
	for ref, user := range s.users {
		facts.Users[ref] = cmp.Or(facts.Users[ref], user)
	}
	return nil
}

func (s *summary) addOwners(o metav1.Object) {
	for _, owner := range o.GetOwnerReferences() {
		s.owners[o.GetUID()] = append(s.owners[o.GetUID()], owner.UID)
	}
}

func (l *listCache) listObjects(ctx context.Context, kind source.Kind, s *summary) error {
	list := l.client.Metadata.Resource(kind.Names().Resource).Namespace(l.namespace).List
	_, err := kube.Each(ctx, kube.Lister(list), func(obj runtime.Object) error {
		o := obj.(metav1.Object)
		listed, isSource := api.SourceOf(kind, o, l.graph.Config()).(*api.Source)
		if !isSource {
			return nil
		}
		if watched := l.graph.Node(listed.UID); watched != nil {
			listed.Born = watched.Identity().Born
		}
		disabled := listed.Settings.Enabled == settings.Off
		s.objects = append(s.objects, policy.Object{Meta: listed.Meta, Kind: kind, Disabled: disabled})
		s.addOwners(o)
		return nil
	})
	return err
}

func (s *summary) addUser(user string, refs []source.Ref) {
	for _, ref := range refs {
		s.users[ref] = cmp.Or(s.users[ref], user)
	}
}

func (l *listCache) listContent(ctx context.Context, mentions usage.Mentions, s *summary) error {
	return l.client.EachSource(ctx, source.ConfigMap, l.namespace, contentPageSize, func(o *api.Object) {
		user := source.Ref{Kind: source.ConfigMap, Name: o.Name}
		texts := slices.Collect(maps.Values(o.Content.Text))
		for _, value := range o.Content.Binary {
			texts = append(texts, string(value))
		}
		s.addUser(user.String(), mentions.In(o.Name, texts...))
	})
}

func (l *listCache) listUsers(
	ctx context.Context, resource schema.GroupResource, mentions usage.Mentions, s *summary,
) error {
	kind, err := findUserKind(ctx, l.client, resource)
	if err != nil || kind == nil {
		return err
	}
	_, err = kube.Each(ctx, listerOf(l.client, kind, l.namespace), func(obj runtime.Object) error {
		o := obj.(metav1.Object)
		refs, err := usage.Of(obj, l.graph.Config(), mentions)
		s.addUser(kind.Qualify(o.GetName()), refs)
		s.addOwners(o)
		return err
	})
	return err
}

func (l *listCache) listPods(ctx context.Context, s *summary) error {
	s.pods = map[types.UID][]policy.Pod{}
	for _, p := range l.policies {
		selector, err := metav1.LabelSelectorAsSelector(p.Spec.PodSelector)
		if p.Spec.PodSelector == nil || err != nil {
			// The decision reports a selector that is not valid.
			continue
		}
		page := func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.LabelSelector = selector.String()
			return l.client.Metadata.Resource(podKind.Resource).Namespace(l.namespace).List(ctx, options)
		}
		_, err = kube.Each(ctx, page, func(obj runtime.Object) error {
			o := obj.(metav1.Object)
			pod := policy.Pod{Name: o.GetName(), Revision: o.GetLabels()[p.Spec.RevisionLabel]}
			s.pods[p.UID] = append(s.pods[p.UID], pod)
			return nil
		})
		if err != nil {
			return fmt.Errorf("for prunepolicy/%s: %w", p.Name, err)
		}
	}
	return nil
}
