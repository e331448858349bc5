package world_test

import (
	"fmt"

	"github.com/waystone-engine/waystone/world"
)

func ExampleAddress() {
	guild := world.Address("guild/smiths")
	fmt.Println(guild.Kind(), guild.Name(), world.Character("ada"))
	// Output: guild smiths character/ada
}
