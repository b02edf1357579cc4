class_name GdextestFinger
extends RefCounted
## One finger on a touch screen. Positions are in the root viewport.

@warning_ignore_start("inferred_declaration")
const GdextestCalls := preload("calls.gd")

var _index: int


func _init(index: int) -> void:
	_index = index


func press(position: Vector2) -> void:
	GdextestCalls.tell(&"input_touch", [_index, position])


## Moves the finger, which must be down, to this position.
func drag(position: Vector2) -> void:
	GdextestCalls.tell(&"input_drag", [_index, position])


func release() -> void:
	GdextestCalls.tell(&"input_lift", [_index])


## Touches the middle of a Control that is on the screen, and lets go.
func tap(control: Control) -> void:
	GdextestCalls.tell(&"input_tap", [_index, GdextestCalls.id_of(control)])


## Presses now, drags an equal step at each of this many frames, and releases. Await it.
func swipe(from: Vector2, to: Vector2, frames: int) -> Signal:
	GdextestCalls.tell(&"input_swipe", [_index, from, to, frames])
	return GdextestWait.new("swipe", frames).done()
