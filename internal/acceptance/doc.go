// Package acceptance holds the core acceptance tests of both providers. They run
// on the simulators, or with TF_ACC=1 on the engine that the provider's variables
// name, where they touch only what they made. See docs/check.md.
package acceptance
