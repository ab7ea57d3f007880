// Package v1alpha1 holds ConfigStatus, which says how a workload stands with its
// config, and PrunePolicy, which has configrev delete the numbered or hash-named
// ConfigMaps and Secrets that other tools leave behind.
//
// +kubebuilder:object:generate=true
// +groupName=configrev.io
package v1alpha1
