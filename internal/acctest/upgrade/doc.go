// Package upgrade tests that the states which earlier releases wrote still open.
//
// Each folder testdata/<release>/<scenario> holds a configuration, the state that the release wrote
// for it, and the requests that built the engine's side. A test replays those requests on a fresh
// simulator, and swaps the IDs and times that the simulator chose then for those that it chooses now.
//
// "make fixtures" records the scenarios of scenarios_test.go with a release's executable.
package upgrade
