package main

import (
	"context"
	"strings"
)

// collector gathers the start of a body, within a budget.
type collector struct {
	limit int
	from  sender
	// The request may wait for room only if rules that block want the body.
	budget  *budget
	mayWait bool

	start  strings.Builder
	length int
	// The bytes that have been taken from the budget.
	taken int
}

// makeRoom is called before a message of that size is read.
func (c *collector) makeRoom(ctx context.Context, size int) error {
	needed := c.start.Len() + size - freeBodyBytes - c.taken
	if needed <= 0 {
		return nil
	}
	if c.mayWait {
		if err := c.budget.take(ctx, c.from, needed); err != nil {
			return err
		}
	} else if isTaken, _ := c.budget.tryTake(c.from, needed); !isTaken {
		return errMemory
	}
	c.taken += needed
	return nil
}

func (c *collector) add(piece []byte) {
	c.start.Write(piece[:min(len(piece), c.limit-c.start.Len())])
	c.length += len(piece)
}

func (c *collector) isFull() bool {
	return c.length > c.limit
}

func (c *collector) body() body {
	return body{c.start.String(), c.length}
}

// release is for when no transaction refers to the body any more.
func (c *collector) release() {
	c.budget.giveBack(c.from, c.taken)
	c.start.Reset()
	c.length, c.taken = 0, 0
}
