package main

import (
	"context"
	"errors"
)

// Why an inspection could not be finished.
var (
	errRules  = errors.New("the rules cannot be used")
	errSlow   = errors.New("the inspection took too long")
	errBusy   = errors.New("the firewall is too busy")
	errMemory = errors.New("the firewall is short of memory")
	// Envoy has dropped the request, mostly because its client has. That is no fault.
	errGone = errors.New("the request was given up")
)

func reasonOf(err error) string {
	switch {
	case errors.Is(err, errRules):
		return "rules"
	case errors.Is(err, errSlow):
		return "deadline"
	case errors.Is(err, errBusy):
		return "busy"
	case errors.Is(err, errMemory):
		return "memory"
	}
	return "internal"
}

// whyEnded tells a request that was given up from one that ran out of time, for which it returns late.
func whyEnded(ctx context.Context, late error) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return late
	}
	return errGone
}
