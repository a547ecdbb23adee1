package main

import (
	"context"
	"slices"
	"testing"
)

// queue has the senders wait while no turn is free.
func queue(senders ...sender) (*turns, []*place) {
	turns := newTurns(0)
	for _, from := range senders {
		turns.waiting = append(turns.waiting, turns.join(from))
	}
	return turns, slices.Clone(turns.waiting)
}

// turnsGiven counts the turns of each place, if each always asks for another.
func turnsGiven(rounds int, senders ...sender) []int {
	turns, places := queue(senders...)
	counts := make([]int, len(places))
	turns.mutex.Lock()
	defer turns.mutex.Unlock()
	turns.free = 1
	for range rounds {
		turns.grant()
		at := slices.IndexFunc(places, func(p *place) bool { return p.lease != nil })
		<-places[at].granted
		counts[at]++
		places[at].giveBack()
		turns.waiting = append(turns.waiting, places[at])
	}
	return counts
}

func TestManyRequestsGainNoTurns(t *testing.T) {
	for name, crowd := range map[string][]sender{
		"one client":              {{"a", "x"}, {"a", "x"}, {"a", "x"}, {"a", "x"}},
		"one client, many owners": {{"b", "x"}, {"c", "x"}, {"d", "x"}, {"e", "x"}},
		"one owner, many clients": {{"b", "w"}, {"b", "x"}, {"b", "y"}, {"b", "z"}},
	} {
		t.Run(name, func(t *testing.T) { expect(t, turnsGiven(100, append(crowd, sender{"a", "other"})...)[4], 50) })
	}
}

func TestOneSendersLongInspectionsRunInOrder(t *testing.T) {
	expect(t, turnsGiven(100, sender{}, sender{})[1], firstTurns)
}

func TestLongOperatorLosesItsTurn(t *testing.T) {
	turns, hog := newTurns(1), sender{"a", "x"}
	for range maxLatePerClient {
		expect(t, turns.join(hog).take(t.Context()), true)
	}
	other := turns.join(sender{"a", "y"})
	expect(t, other.take(t.Context()), true)
	other.leave()

	ctx, cancel := context.WithTimeout(t.Context(), 5*leaseTime)
	defer cancel()
	expect(t, turns.join(hog).take(ctx), false)
}

func TestBudgetShares(t *testing.T) {
	b := newBudget(100)
	for _, test := range []struct {
		from  sender
		bytes int
		fits  bool
	}{
		{sender{"a", "x"}, 50, true},
		{sender{"b", "x"}, 1, false},
		{sender{"a", "y"}, 26, false},
		{sender{"a", "y"}, 25, true},
		{sender{"b", "z"}, 26, false},
		{sender{"b", "z"}, 25, true},
	} {
		fits, _ := b.tryTake(test.from, test.bytes)
		expect(t, fits, test.fits)
	}
}

func TestIPv6NetworkIsOneClient(t *testing.T) {
	of := func(address string) sender { return (&request{client: address}).sender() }
	expect(t, of("2001:db8::1"), of("2001:db8::2"))
	expect(t, of("::ffff:192.0.2.1") == of("::ffff:192.0.2.2"), false)
}
