class_name GdextestWait
extends RefCounted
## A wait that began when it was made. Await one of its three methods.
##
## If it takes too long, the test fails at its line and ends. A wait for a signal gives the
## signal's arguments.

## Each of the three methods gives this.
signal resolved(arguments: Array)

@warning_ignore_start("inferred_declaration")
const GdextestCalls := preload("calls.gd")


func _init(method: String, goal: Variant) -> void:
	GdextestCalls.tell(&"begin_wait", [self, method, goal])


## Fails the test if the wait has not resolved after this much game time.
func within(seconds: float) -> Signal:
	GdextestCalls.tell(&"limit_wait", [self, seconds, false])
	return resolved


## Fails the test if the wait has not resolved after this long on the wall clock.
func timeout(seconds: float) -> Signal:
	GdextestCalls.tell(&"limit_wait", [self, seconds, true])
	return resolved


## Waits for as long as the run allows one wait.
func done() -> Signal:
	return resolved
