package main

import (
	"fmt"
	"io"

	"github.com/corazawaf/coraza/v3"
	"github.com/corazawaf/coraza/v3/experimental"
	"github.com/corazawaf/coraza/v3/types"
)

// What rules get unless they say otherwise. Coraza would skip the arguments after the 1,000th, and ModSecurity none.
const beforeRules = `
SecRxPreFilter On
SecArgumentsLimit 10000
SecRequestBodyAccess On
`

// inspection.go applies these settings itself, as ModSecurity does, so Coraza's must not get in the way.
const afterRules = `
SecRequestBodyLimit 1073741824
SecResponseBodyLimit 1073741824
SecResponseBodyAccess Off
`

type ruleSource struct {
	Rules  string `json:"rules"`
	Blocks bool   `json:"blocks"`
}

type ruleSet struct {
	text     string
	blocks   bool
	settings settings
	patterns patterns
	// What compiling adds to its weight.
	compiledBytes int

	// The rest may be read once this is closed.
	compiled         chan struct{}
	err              error
	waf              coraza.WAF
	hasResponseRules bool
}

// newRuleSet does only what is quick.
func newRuleSet(source ruleSource) *ruleSet {
	set := &ruleSet{blocks: source.Blocks, compiled: make(chan struct{})}
	if set.err = vet(source.Rules); set.err != nil {
		return set
	}
	set.text = withRecommended(source.Rules)
	set.settings = readSettings(set.text)
	if set.patterns, set.err = readPatterns(set.text); set.err == nil {
		set.compiledBytes, set.err = weigh(set.text, set.patterns)
	}
	return set
}

func (set *ruleSet) compile() {
	defer close(set.compiled)
	defer func() {
		if cause := recover(); cause != nil {
			set.err = fmt.Errorf("Coraza failed on these rules: %v", cause)
		}
	}()
	if set.err != nil {
		return
	}
	config := coraza.NewWAFConfig().WithRootFS(ruleFiles{}).WithDebugLogger(new(tap)).
		WithDirectives(beforeRules).WithDirectives(set.text).WithDirectives(afterRules)
	config = experimental.WAFConfigWithRuleObserver(config, func(rule types.RuleMetadata) {
		set.hasResponseRules = set.hasResponseRules || rule.Phase() >= types.PhaseResponseHeaders
	})
	set.waf, set.err = coraza.NewWAF(config)
}

// close lets go of the set's part of the patterns that Coraza shares between all sets. Running requests keep theirs.
func (set *ruleSet) close() {
	<-set.compiled
	if set.err == nil {
		set.waf.(io.Closer).Close()
	}
}

// mayWantResponse does not wait for the rules to be compiled.
func (set *ruleSet) mayWantResponse() bool {
	select {
	case <-set.compiled:
		return set.err == nil && set.hasResponseRules
	default:
		return true
	}
}

// keepCoreRuleSetCompiled makes every later set that includes it quick to compile, since Coraza shares its patterns.
func keepCoreRuleSetCompiled() {
	newRuleSet(ruleSource{Rules: "Include @owasp_crs/*.conf"}).compile()
}
