package main

import (
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// ruleCache keeps the rule sets that were last used, whether or not they compile.
type ruleCache struct {
	turns *turns
	mutex sync.Mutex
	byID  *simplelru.LRU[string, []*ruleSet]
	// Bytes that more sets may take.
	room int
}

func newRuleCache(maxBytes int, turns *turns) *ruleCache {
	cache := &ruleCache{turns: turns, room: maxBytes}
	cache.byID, _ = simplelru.NewLRU(math.MaxInt, func(_ string, sets []*ruleSet) {
		for _, set := range sets {
			cache.room += set.weight()
			go set.close()
		}
	})
	return cache
}

// get returns the sets that a stream's metadata names. They may still be compiling.
func (c *ruleCache) get(metadata http.Header, owner string) ([]*ruleSet, error) {
	id := metadata.Get("portico-rules-id")
	if id == "" {
		return nil, errors.New("portico-rules-id is missing")
	}
	c.mutex.Lock()
	sets, isKnown := c.byID.Get(id)
	c.mutex.Unlock()
	if isKnown {
		return sets, nil
	}
	return c.add(id, decodeSets(metadata), owner), nil
}

// add returns the sets that are kept, which are another request's if that came first.
func (c *ruleCache) add(id string, sets []*ruleSet, owner string) []*ruleSet {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if first, isKnown := c.byID.Get(id); isKnown {
		return first
	}
	c.byID.Add(id, sets)
	for _, set := range sets {
		c.room -= set.weight()
		go c.compile(set, owner)
	}
	for c.room < 0 && c.byID.Len() > 1 {
		c.byID.RemoveOldest()
	}
	return sets
}

func (c *ruleCache) compile(set *ruleSet, owner string) {
	// The owner stands in for a client, so that its compilations hold up no other owner's.
	place := c.turns.join(sender{owner: owner, client: owner})
	defer place.leave()
	place.take(context.Background())
	set.compile()
}

func decodeSets(metadata http.Header) []*ruleSet {
	sources, err := decodeSources(metadata)
	if err != nil {
		// Nobody can tell whether they would block. If none does, Envoy lets the request pass all the same.
		return []*ruleSet{{blocks: true, err: fmt.Errorf("decoding the rules: %w", err), compiled: make(chan struct{})}}
	}
	var sets []*ruleSet
	for _, source := range sources {
		sets = append(sets, newRuleSet(source))
	}
	return sets
}

func decodeSources(metadata http.Header) (sources []ruleSource, err error) {
	var text strings.Builder
	for i := 0; ; i++ {
		piece := metadata.Get("portico-rules-" + strconv.Itoa(i))
		if piece == "" {
			break
		}
		text.WriteString(piece)
	}
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(text.String())))
	if err != nil {
		return nil, err
	}
	err = json.NewDecoder(io.LimitReader(unzipped, maxRulesBytes)).Decode(&sources)
	return sources, err
}
