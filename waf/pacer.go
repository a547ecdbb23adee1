package main

import (
	"context"
	"fmt"
	runtimemetrics "runtime/metrics"
	"time"
)

// pacer runs a step of an inspection in turns, and stops it when its time is up.
type pacer struct {
	ctx     context.Context
	place   *place
	maxWork time.Duration
	// Whether the work has made a value that is too large to go on with.
	isBloated func() bool
	// The time spent in turns before this one, and when this one began.
	worked time.Duration
	since  time.Time
}

// halt is the panic that unwinds Coraza, which has no other way to be stopped.
type halt struct{ err error }

func (p *pacer) run(work func()) (err error) {
	defer p.place.leave()
	defer func() {
		switch cause := recover().(type) {
		case nil:
			p.worked += time.Since(p.since)
		case halt:
			err = cause.err
		default:
			err = fmt.Errorf("the inspection failed: %v", cause)
		}
	}()
	p.await()
	work()
	return nil
}

// pause is called by the work wherever it can wait or be stopped.
func (p *pacer) pause() {
	slice := time.Since(p.since)
	if slice < sliceTime {
		return
	}
	p.worked += slice
	if p.worked > p.maxWork {
		panic(halt{errSlow})
	}
	// Rules can hoard memory, by setvar. A plain request is done before it gets here.
	if p.isBloated() || (p.worked > leaseTime && heapBytes() > maxHeapBytes) {
		panic(halt{errMemory})
	}
	p.await()
}

func (p *pacer) await() {
	if !p.place.take(p.ctx) {
		panic(halt{whyEnded(p.ctx, errBusy)})
	}
	p.since = time.Now()
}

func heapBytes() uint64 {
	samples := []runtimemetrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	runtimemetrics.Read(samples)
	return samples[0].Value.Uint64()
}
