package main

import "time"

// README.md has the reason for each of these.

const (
	kib = 1 << 10
	mib = 1 << 20
)

// Bytes.
const (
	maxBodyBytes = 13_107_200
	// Envoy may overshoot its buffer's limit by what it last read.
	maxMessageBytes = 16 * mib
	// The name or the value of a variable that rules set. Each setvar could otherwise multiply it.
	maxVariableBytes = 16 * mib
	// Up to this size a body is not counted, so that uploads never keep a small form waiting.
	freeBodyBytes = 16 * kib
	// All the bodies that blocking rules have in hand, and all the work that detecting rules are behind with.
	blockingBudgetBytes  = 64 * mib
	detectingBudgetBytes = 32 * mib
	// What a step of a detecting set is taken to hold while it waits, besides a body.
	backlogBytes = 32 * kib
	// Go collects garbage harder as the process nears the first. Above the second, long inspections are given up.
	softMemoryBytes = 256 * mib
	maxHeapBytes    = 384 * mib
)

// Time.
const (
	// An inspection lets others go first this often.
	sliceTime = 3 * time.Millisecond
	// If it cannot, because one operator takes long, its turn is given away after this.
	leaseTime = 10 * time.Millisecond
	// An inspection that has had this many turns waits for the same client's shorter and older ones.
	firstTurns = 4
	// How many inspections may run on without a turn.
	maxLatePerClient = 2
	maxLatePerOwner  = 6
	// Envoy waits 10 s for each answer.
	answerTime   = 8 * time.Second
	maxWorkTime  = 5 * time.Second
	shutdownTime = 5 * time.Second
)

// Rules.
const (
	maxRulesBytes = 4 * mib
	maxCacheBytes = 96 * mib
	maxSetBytes   = 64 * mib
	// The instructions that a set's own regular expressions compile to. A character is about one.
	maxPatternSize = 200_000
	// Instructions times bytes. A match that could take more, about two seconds, is rehearsed first.
	maxUnrehearsedSteps = 200_000_000
)

// Logs and metrics.
const (
	linesPerSecond        = 2000
	linesPerOwnerSecond   = 500
	maxLoggedBytes        = 256
	maxLoggedURIBytes     = 1024
	maxCountedOwners      = 2000
	maxCountedOwnersRules = 5000
)
