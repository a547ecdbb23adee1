package main

import (
	"context"
	"slices"
	"sync"
	"time"
)

// sender is whom work and memory are counted against.
type sender struct{ owner, client string }

// turns lets one inspection run for each core. The next turn goes to the owner and client that have gone longest
// without one, so it gains nothing to send many requests at once.
type turns struct {
	mutex   sync.Mutex
	free    int
	waiting []*place
	// These have an account only while they have a place.
	owners, clients map[string]*account
	// The number of turns given so far.
	clock int
}

type account struct {
	places   int
	lastTurn int
	// Inspections that run on after their turn was given away.
	late int
}

// place is one inspection's standing in the queue.
type place struct {
	turns         *turns
	sender        sender
	owner, client *account
	granted       chan struct{}
	// The clock at its first turn, and how many it has had.
	began, taken int
	// Set while the place has a turn.
	lease  *time.Timer
	isLate bool
}

func newTurns(cores int) *turns {
	return &turns{free: cores, owners: map[string]*account{}, clients: map[string]*account{}}
}

func (t *turns) join(from sender) *place {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return &place{
		turns: t, sender: from, granted: make(chan struct{}, 1),
		owner: t.open(t.owners, from.owner), client: t.open(t.clients, from.client),
	}
}

func (t *turns) open(accounts map[string]*account, name string) *account {
	if accounts[name] == nil {
		// A newcomer goes ahead of whoever is running, and behind those that have waited longer.
		accounts[name] = &account{lastTurn: t.clock - 1}
	}
	accounts[name].places++
	return accounts[name]
}

// take gives back the turn that the place may have, and waits for its next. It fails if ctx ends first.
func (p *place) take(ctx context.Context) bool {
	t := p.turns
	t.mutex.Lock()
	p.giveBack()
	t.waiting = append(t.waiting, p)
	t.grant()
	t.mutex.Unlock()
	select {
	case <-p.granted:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

func (p *place) leave() {
	t := p.turns
	t.mutex.Lock()
	defer t.mutex.Unlock()
	p.giveBack()
	t.waiting = slices.DeleteFunc(t.waiting, func(other *place) bool { return other == p })
	if p.owner.places--; p.owner.places == 0 {
		delete(t.owners, p.sender.owner)
	}
	if p.client.places--; p.client.places == 0 {
		delete(t.clients, p.sender.client)
	}
	t.grant()
}

func (p *place) giveBack() {
	if p.lease != nil {
		p.lease.Stop()
		p.lease = nil
		p.turns.free++
	}
	if p.isLate {
		p.isLate = false
		p.owner.late--
		p.client.late--
	}
}

func (t *turns) grant() {
	for t.free > 0 {
		next := t.next()
		if next < 0 {
			return
		}
		p := t.waiting[next]
		t.waiting = slices.Delete(t.waiting, next, next+1)
		t.free--
		t.clock++
		p.owner.lastTurn, p.client.lastTurn = t.clock, t.clock
		if p.taken++; p.taken == 1 {
			p.began = t.clock
		}
		p.startLease()
		p.granted <- struct{}{}
	}
}

// startLease gives the turn away if one operator holds it for long. Whoever does that often gets no new turns meanwhile.
func (p *place) startLease() {
	var lease *time.Timer
	lease = time.AfterFunc(leaseTime, func() {
		p.turns.mutex.Lock()
		defer p.turns.mutex.Unlock()
		if p.lease != lease {
			return
		}
		p.giveBack()
		p.isLate = true
		p.owner.late++
		p.client.late++
		p.turns.grant()
	})
	p.lease = lease
}

func (t *turns) next() int {
	best := -1
	for i, p := range t.waiting {
		mayRun := p.client.late < maxLatePerClient && p.owner.late < maxLatePerOwner
		if mayRun && (best < 0 || p.goesBefore(t.waiting[best])) {
			best = i
		}
	}
	return best
}

func (p *place) goesBefore(other *place) bool {
	mine, theirs := p.rank(), other.rank()
	return slices.Compare(mine[:], theirs[:]) < 0
}

func (p *place) rank() [3]int {
	// One sender's long inspections run one after the other. Side by side, they would all miss their deadline.
	age := 0
	if p.taken >= firstTurns {
		age = p.began
	}
	return [3]int{max(p.owner.lastTurn, p.client.lastTurn), min(p.owner.lastTurn, p.client.lastTurn), age}
}
