// Package bots plays a game with many scripted clients, and reports what they saw.
//
// A game declares each way of playing as a Scenario, and passes them to Main in a program of its
// own, or one of them to Run in a test. The package owns joining, the pace of the ticks, the
// figures and the journal; a scenario only decides what a bot does.
package bots
