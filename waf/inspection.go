package main

import (
	"context"
	"fmt"
	"time"

	"github.com/corazawaf/coraza/v3/types"
)

// step is what rules do with one thing that has arrived.
type step func(*transaction)

// inspection is one rule set's look at one request. Its steps run one after the other.
type inspection struct {
	*firewall
	set *ruleSet
	req *request
	tx  *transaction
	// How many of the transaction's matches have been looked at, and the rules that have been logged.
	reported int
	logged   map[int]bool
	worked   time.Duration
	// After a failure the transaction is in no known state.
	hasFailed bool
}

func (in *inspection) run(ctx context.Context, do step) (*refusal, error) {
	if in.tx == nil {
		if err := in.begin(ctx); err != nil {
			in.hasFailed = true
			return nil, err
		}
	}
	pacer := &pacer{ctx: ctx, place: in.turns.join(in.req.sender()), maxWork: in.maxWork, isBloated: in.tx.hasHugeVariable}
	in.tx.tap.pacer, in.tx.tap.patterns = pacer, in.set.patterns
	err := pacer.run(func() { do(in.tx) })
	in.tx.tap.pacer = nil
	in.worked += pacer.worked
	in.report()
	if err != nil {
		in.hasFailed = true
		return nil, err
	}
	return in.tx.refusal(), nil
}

func (in *inspection) begin(ctx context.Context) error {
	select {
	case <-in.set.compiled:
	case <-ctx.Done():
		return whyEnded(ctx, errBusy)
	}
	if in.set.err != nil {
		return fmt.Errorf("%w: %w", errRules, in.set.err)
	}
	in.tx = newTransaction(in.set, in.req)
	return nil
}

// runAgain inspects the request with another body. That takes another transaction, since a phase runs only once.
func (in *inspection) runAgain(ctx context.Context, b body) (*refusal, error) {
	again := &inspection{firewall: in.firewall, set: in.set, req: in.req, logged: in.logged}
	refusal, err := again.run(ctx, func(tx *transaction) {
		tx.requestHeaders()
		tx.requestBody(b)
	})
	in.worked += again.worked
	if err == nil {
		again.tx.Close()
	}
	return refusal, err
}

func (in *inspection) report() {
	matches, interruption := in.tx.MatchedRules(), in.tx.Interruption()
	for _, match := range matches[in.reported:] {
		id := match.Rule().ID()
		blocked := in.set.blocks && interruption != nil && interruption.RuleID == id
		if isLogged(match) && (blocked || !in.logged[id]) {
			in.logged[id] = true
			in.log.match(in.req, match, blocked)
			in.metrics.countMatch(in.req.owner, id)
		}
	}
	in.reported = len(matches)
}

func isLogged(match types.MatchedRule) bool {
	return match.(interface{ Log() bool }).Log()
}

// finish runs phase 5, whose verdict comes too late to count.
func (in *inspection) finish() {
	if in.tx == nil || in.hasFailed {
		return
	}
	if in.set.hasResponseRules {
		ctx, cancel := context.WithTimeout(context.Background(), answerTime)
		defer cancel()
		if _, err := in.run(ctx, (*transaction).ProcessLogging); err != nil {
			return
		}
	}
	in.tx.Close()
}
