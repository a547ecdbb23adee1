package main

import (
	"context"
	"time"
)

// detector runs a set that does not block. It works behind the request, which never waits for it.
type detector struct {
	*inspection
	// One for each phase that a request can bring.
	queue chan queuedStep
	// Whether there was no room for a step, so that later ones make no sense.
	hasDropped bool
	done       chan struct{}
}

type queuedStep struct {
	do       step
	deadline time.Time
}

func startDetector(in *inspection) *detector {
	d := &detector{inspection: in, queue: make(chan queuedStep, 4), done: make(chan struct{})}
	go d.work()
	return d
}

func (d *detector) add(do step) {
	if d.hasDropped {
		return
	}
	if isTaken, _ := d.detecting.tryTake(d.req.sender(), backlogBytes); !isTaken {
		d.drop(errBusy)
		return
	}
	d.queue <- queuedStep{do, time.Now().Add(answerTime)}
}

func (d *detector) drop(err error) {
	if !d.hasDropped {
		d.hasDropped = true
		d.fail(d.req, err)
	}
}

func (d *detector) work() {
	defer close(d.done)
	for next := range d.queue {
		if !d.hasFailed {
			ctx, cancel := context.WithDeadline(context.Background(), next.deadline)
			if _, err := d.run(ctx, next.do); err != nil {
				d.fail(d.req, err)
			}
			cancel()
		}
		d.detecting.giveBack(d.req.sender(), backlogBytes)
	}
	d.finish()
}

// wait returns when all steps have run. None may be added afterwards.
func (d *detector) wait() {
	close(d.queue)
	<-d.done
}
