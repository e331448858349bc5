package world

import (
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/wrapperspb"
	"pgregory.net/rapid"

	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/internal/seeded"
	"github.com/waystone-engine/waystone/messages"
)

func newWorld() (*World, script.Simulation) {
	kind := &script.Kind{State: (&wrapperspb.Int64Value{}).ProtoReflect().Type(), MaxState: 100}
	s, _ := script.New(&script.Game{}, kind, "shard/hall/1", nil, 0, time.Time{})
	var w *World
	simulation := Simulate(&script.Scene{
		Kind: kind, Public: &messages.Scene{TickRate: 10, Quantum: 0.01},
		Bind: func(_ *script.Script, bound any) any { w = bound.(*World); return nil },
	}, s)
	w.history.ticks = make([][]body, 4)
	return w, simulation
}

func TestNearFindsWhatLookingAtEveryEntityDoes(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		w, simulation := newWorld()
		point := func(reach float64) geom.Vec3 {
			axis := rapid.Float64Range(-reach, reach)
			return geom.Vec3{X: axis.Draw(t, "x"), Y: axis.Draw(t, "y") / 10, Z: axis.Draw(t, "z")}
		}
		some := func(do func(*Entity)) func(*rapid.T) {
			return func(t *rapid.T) {
				if all := slices.Collect(w.Entities()); len(all) > 0 {
					do(rapid.SampledFrom(all).Draw(t, "entity"))
				}
			}
		}
		walked := map[*Entity]bool{}
		t.Repeat(map[string]func(*rapid.T){
			"spawn":    func(*rapid.T) { _, _ = w.Spawn(point(50), nil) },
			"remove":   some(w.Remove),
			"teleport": some(func(e *Entity) { e.Teleport(point(50)) }),
			"walk": some(func(e *Entity) {
				if !walked[e] {
					e.Pos, walked[e] = e.Pos.Add(point(5)), true
				}
			}),
			"tick": func(*rapid.T) { simulation.Step(nil); clear(walked) },
			"": func(t *rapid.T) {
				centre, radius := point(50), rapid.Float64Range(0, 60).Draw(t, "radius")
				want := slices.DeleteFunc(slices.Collect(w.Entities()), func(e *Entity) bool { return e.Pos.Dist(centre) > radius })
				if got := slices.Collect(w.Near(centre, radius)); !slices.Equal(got, want) {
					t.Fatalf("found %d entities, want %d", len(got), len(want))
				}
			},
		})
	})
}

func TestThePastIsBlendedButNotAcrossATeleportAndEndsWithTheHistory(t *testing.T) {
	w, simulation := newWorld()
	e, _ := w.Spawn(geom.Vec3{}, nil)
	e.SetShapes(geom.Sphere(geom.Vec3{}, 1))
	for range 5 {
		e.Pos.X += 10
		simulation.Step(nil)
	}
	e.Teleport(geom.Vec3{X: 500})
	simulation.Step(nil)

	for tick, want := range map[float64]float64{0: 30, 3.25: 32.5, 5.5: 50, 6: 500, 99: 500} {
		if at, _ := w.view(tick, 0).Pos(e.ID()); at.X != want {
			t.Errorf("at tick %v it was at %v, want %v", tick, at.X, want)
		}
	}
	touched := func(v View, x float64) int { return len(slices.Collect(v.Sphere(geom.Vec3{X: x}, 1))) }
	if near, far, own := touched(w.view(4, 0), 41.9), touched(w.view(4, 0), 42.1), touched(w.view(4, e.ID()), 40); near != 1 || far+own != 0 {
		t.Errorf("a sphere touched %d near, %d far and %d of its own", near, far, own)
	}
}

func TestInputsThatRunFarAheadAreDroppedAndABacklogShrinks(t *testing.T) {
	var q inputQueue
	for number := range uint32(100) {
		q.push(number+1, nil)
	}
	if next, _ := q.take(10); next.number != 101-maxQueuedInputs {
		t.Errorf("the first input to be applied is %d", next.number)
	}
	for number := range uint32(20) {
		q.push(101+number, nil)
		q.take(10)
	}
	if len(q.waiting) != 1 {
		t.Errorf("%d inputs still wait", len(q.waiting))
	}
}

func TestAShardRefusesTooManyEntitiesAndShapesAndTooLargeALook(t *testing.T) {
	w, _ := newWorld()
	if _, err := w.Spawn(geom.Vec3{}, wrapperspb.Bytes(make([]byte, 256))); err == nil || len(w.byID) > 0 {
		t.Errorf("a large look gave %v and %d entities", err, len(w.byID))
	}
	var last *Entity
	for range maxEntities {
		last, _ = w.Spawn(geom.Vec3{}, nil)
	}
	if _, err := w.Spawn(geom.Vec3{}, nil); err == nil || last == nil {
		t.Errorf("one entity too many gave %v", err)
	}
	if last.SetShapes(make([]geom.Shape, maxShapes+1)...); len(last.shapes) > 0 {
		t.Error("it took too many shapes")
	}
}
