package rewind_test

import (
	"fmt"
	"log"
	"time"

	"github.com/waystone-engine/waystone/rewind"
)

func ExampleBudget() {
	budget, err := rewind.NewBudget(rewind.DefaultPolicy())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(budget.TryConsume(105), budget.TryConsume(30), budget.Remaining())

	if wait, ok := budget.Wait(30); ok {
		budget.Tick(wait)
		fmt.Println("after", wait, budget.TryConsume(30))
	}
	// Output:
	// true false 15
	// after 250ms true
}

func ExampleNewBudgetAfter() {
	// The player left a second ago, perhaps with nothing to spend.
	budget, err := rewind.NewBudgetAfter(rewind.DefaultPolicy(), time.Second)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(budget.Remaining())
	// Output: 60
}

func ExamplePolicy_CostOf() {
	policy := rewind.DefaultPolicy()
	fmt.Println(policy.CostOf(0), policy.CostOf(15))
	// Output: 1 15
}
