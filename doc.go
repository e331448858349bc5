// Package waystone runs one persistent game world on one machine or many.
//
// A game declares its character's sheet with [NewGame], its places with [AddScene] and any other
// lasting things with [AddKind], gives them handlers, and calls [Main]. Hooks are methods, such as
// [Scene.OnTick]. Handlers of a message are functions, such as [OnInput], and take the message's
// type from the handler. A wrong declaration fails at start-up, and is named.
//
// # Handlers
//
// An actor runs one handler at a time. A handler must not block, keep state anywhere but in what it
// is given, or read a clock or random numbers but those of [world.Context]. That is what lets its
// actor be saved, moved to another node and replayed. Slow work goes through [Work].
//
// A handler that returns an error is a transaction. If it fails, the actor's state is put back and
// nothing that it sent goes out; only changes to a shard's entities stay. So a pointer into the
// state must not be kept beyond the handler. A panic reloads the actor from its last save.
package waystone
