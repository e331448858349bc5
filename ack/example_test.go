package ack_test

import (
	"fmt"
	"slices"

	"github.com/waystone-engine/waystone/ack"
)

func ExampleWindow() {
	var window ack.Window
	for _, seq := range []ack.Seq{7, 10, 8, 10} {
		if !window.IsNew(seq) {
			fmt.Println("repeat of", seq)
			continue
		}
		// Take the packet's contents here, and only then confirm it.
		window.Receive(seq)
	}
	if header, ok := window.Header(); ok {
		fmt.Println("confirmed", slices.Collect(header.All()))
	}
	// Output:
	// repeat of 10
	// confirmed [10 8 7]
}

func ExampleBuild() {
	header := ack.Build(1, func(seq ack.Seq) bool { return seq == 65535 })
	fmt.Printf("%03b %v %v\n", header.Bits, header.Contains(65535), header.Contains(0))
	// Output: 010 true false
}

func ExampleSeq_After() {
	fmt.Println(ack.Seq(0).After(65535))
	// Output: true
}
