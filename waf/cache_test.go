package main

import (
	"net/http"
	"sync"
	"testing"
)

func setOf(cache *ruleCache, rules string) *ruleSet {
	metadata := http.Header{}
	for name, values := range metadataOf(blocking(rules)) {
		metadata.Set(name, values[0])
	}
	sets, _ := cache.get(metadata, owner)
	<-sets[0].compiled
	return sets[0]
}

func TestRulesAreCompiledOnce(t *testing.T) {
	cache := newRuleCache(maxCacheBytes, newTurns(1))
	for _, rules := range []string{noEvil, broken} {
		var sets [8]*ruleSet
		var all sync.WaitGroup
		for i := range sets {
			all.Go(func() { sets[i] = setOf(cache, rules) })
		}
		all.Wait()
		for _, set := range sets {
			expect(t, set, sets[0])
		}
	}
}

func TestCacheForgetsTheLeastUsed(t *testing.T) {
	cache := newRuleCache(2*newRuleSet(blocking("SecMarker a")).weight(), newTurns(1))
	a, b := setOf(cache, "SecMarker a"), setOf(cache, "SecMarker b")
	setOf(cache, "SecMarker a")
	setOf(cache, "SecMarker c")
	expect(t, setOf(cache, "SecMarker a"), a)
	expect(t, setOf(cache, "SecMarker b") == b, false)
}
