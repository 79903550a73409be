package main

import (
	"log"
	"syscall"
	"time"
)

func cpuSeconds() float64 {
	var unused, kernel, user syscall.Filetime
	process, _ := syscall.GetCurrentProcess()
	if err := syscall.GetProcessTimes(process, &unused, &unused, &kernel, &user); err != nil {
		log.Fatal("engine: ", err)
	}
	// A Filetime counts from 1601, and its Nanoseconds from 1970.
	origin := new(syscall.Filetime).Nanoseconds()
	return time.Duration(kernel.Nanoseconds() - origin + user.Nanoseconds() - origin).Seconds()
}

// peakMegabytes is not measured on Windows.
func peakMegabytes() float64 { return 0 }
