package main

import (
	"testing"
	"time"
)

func TestTheLimitIsTheCriticalPathOfEachRoundOfVMs(t *testing.T) {
	for s, want := range map[setup]time.Duration{
		{engine: "ovirt", size: 200, parallelism: 10, speed: slow}:    123 * time.Second,
		{engine: "ovirt", size: 101, parallelism: 100, speed: slow}:   12300 * time.Millisecond,
		{engine: "proxmox", size: 200, parallelism: 100, speed: slow}: 21350 * time.Millisecond,
	} {
		if got := s.limit(); got != want {
			t.Errorf("%s: the limit is %s, want %s", s, got, want)
		}
	}
}
