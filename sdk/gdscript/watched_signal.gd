class_name GdextestWatchedSignal
extends RefCounted
## The record of one signal of one object. It can still be read once the emitter has been freed.

@warning_ignore_start("inferred_declaration")
const GdextestCalls := preload("calls.gd")

var _key: Array


func _init(emitter_id: int, signal_name: StringName) -> void:
	_key = [emitter_id, signal_name]
	GdextestCalls.tell(&"watch", _key)


func count() -> int:
	return GdextestCalls.ask(&"count_emissions", _key)


func was_emitted() -> bool:
	return count() > 0


## The arguments of one emission, counted from 0.
func arguments(emission: int) -> Array:
	return GdextestCalls.ask(&"emission", _key + [emission])


func last_arguments() -> Array:
	return arguments(maxi(count() - 1, 0))


## The arguments of every emission, oldest first.
func history() -> Array:
	return range(count()).map(arguments)


## Forgets the emissions so far, and goes on watching.
func reset() -> void:
	GdextestCalls.tell(&"reset_signal", _key)


func unwatch() -> void:
	GdextestCalls.tell(&"unwatch", _key)
