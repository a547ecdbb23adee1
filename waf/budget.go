package main

import (
	"context"
	"sync"
)

// budget bounds the bytes that requests hold together. A client may have half of them, and an owner three quarters.
type budget struct {
	size int

	mutex           sync.Mutex
	used            int
	owners, clients map[string]int
	// Closed, and made anew, whenever bytes are given back.
	freed chan struct{}
}

func newBudget(size int) *budget {
	return &budget{size: size, owners: map[string]int{}, clients: map[string]int{}, freed: make(chan struct{})}
}

// tryTake takes the bytes if there is room. If not, the channel tells when to try again.
func (b *budget) tryTake(from sender, bytes int) (bool, <-chan struct{}) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.used+bytes > b.size || b.owners[from.owner]+bytes > b.size/4*3 || b.clients[from.client]+bytes > b.size/2 {
		return false, b.freed
	}
	b.add(from, bytes)
	return true, nil
}

func (b *budget) take(ctx context.Context, from sender, bytes int) error {
	for {
		isTaken, freed := b.tryTake(from, bytes)
		if isTaken {
			return nil
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return whyEnded(ctx, errMemory)
		}
	}
}

func (b *budget) giveBack(from sender, bytes int) {
	if bytes == 0 {
		return
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.add(from, -bytes)
	close(b.freed)
	b.freed = make(chan struct{})
}

func (b *budget) add(from sender, bytes int) {
	b.used += bytes
	if b.owners[from.owner] += bytes; b.owners[from.owner] == 0 {
		delete(b.owners, from.owner)
	}
	if b.clients[from.client] += bytes; b.clients[from.client] == 0 {
		delete(b.clients, from.client)
	}
}
