// Runs the official suite, narrowed to the chosen profiles and tests.
package suite

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"sigs.k8s.io/gateway-api/conformance"
	"sigs.k8s.io/gateway-api/conformance/tests"
	"sigs.k8s.io/gateway-api/conformance/utils/suite"
	"sigs.k8s.io/gateway-api/pkg/features"
)

var only = flag.String("only", "", "comma-separated names of tests to run, whatever features they need")

// results takes a line for each test and then the scores, apart from the suite's log. suite.ts opens this descriptor.
var results = os.NewFile(3, "results")

var profiles = []suite.ConformanceProfile{
	suite.GatewayHTTPConformanceProfile,
	suite.GatewayGRPCConformanceProfile,
	suite.GatewayTLSConformanceProfile,
	suite.GatewayTCPConformanceProfile,
	suite.GatewayUDPConformanceProfile,
}

// level is "core", "extended", or "" for a test outside the profile.
func level(profile suite.ConformanceProfile, test suite.ConformanceTest) string {
	switch {
	case profile.CoreFeatures.HasAll(test.Features...):
		return "core"
	case profile.CoreFeatures.Union(profile.ExtendedFeatures).HasAll(test.Features...):
		return "extended"
	}
	return ""
}

// score counts against every test of the profile, claimed or not.
func score(profile suite.ConformanceProfile, passed *sync.Map) string {
	good, all := map[string]int{}, map[string]int{}
	for _, test := range tests.ConformanceTests {
		all[level(profile, test)]++
		if _, ok := passed.Load(test.ShortName); ok {
			good[level(profile, test)]++
		}
	}
	name := strings.TrimPrefix(string(profile.Name), "GATEWAY-")
	return fmt.Sprintf("%-4s core %d/%d, extended %d/%d", name, good["core"], all["core"], good["extended"], all["extended"])
}

// featuresOf lists the features that the named tests need.
func featuresOf(t *testing.T, names []string) (needed []features.FeatureName) {
	for _, name := range names {
		index := slices.IndexFunc(tests.ConformanceTests, func(test suite.ConformanceTest) bool { return test.ShortName == name })
		if index < 0 {
			fmt.Fprintln(results, "There is no test named", name)
			t.FailNow()
		}
		needed = append(needed, tests.ConformanceTests[index].Features...)
	}
	return needed
}

// isWanted holds for the named tests or, without names, for those of the chosen profiles.
func isWanted(test suite.ConformanceTest, names []string, chosen []suite.ConformanceProfile) bool {
	if names != nil {
		return slices.Contains(names, test.ShortName)
	}
	// A few tests are in no profile. They run if their features are claimed, and count in no score.
	holds := func(profile suite.ConformanceProfile) bool { return level(profile, test) != "" }
	return slices.ContainsFunc(chosen, holds) || !slices.ContainsFunc(profiles, holds)
}

func TestConformance(t *testing.T) {
	options := conformance.DefaultOptions(t)
	chosen := slices.DeleteFunc(slices.Clone(profiles), func(profile suite.ConformanceProfile) bool {
		return !slices.Contains(options.ConformanceProfiles, profile.Name)
	})
	names := suite.ParseSkipTests(*only)
	options.SupportedFeatures = append(options.SupportedFeatures, featuresOf(t, names)...)
	for _, test := range tests.ConformanceTests {
		if !isWanted(test, names, chosen) {
			options.SkipTests = append(options.SkipTests, test.ShortName)
		}
	}

	var passed sync.Map
	options.Hook = func(t *testing.T, test suite.ConformanceTest, _ *suite.ConformanceTestSuite) {
		if t.Failed() {
			fmt.Fprintln(results, "FAIL", test.ShortName)
		} else if !t.Skipped() {
			passed.Store(test.ShortName, true)
			fmt.Fprintln(results, "ok  ", test.ShortName)
		}
	}
	t.Cleanup(func() {
		fmt.Fprintln(results)
		for _, profile := range chosen {
			fmt.Fprintln(results, score(profile, &passed))
		}
	})
	conformance.RunConformanceWithOptions(t, options)
}
