class_name GdextestGamepad
extends RefCounted
## One gamepad.

@warning_ignore_start("inferred_declaration")
const GdextestCalls := preload("calls.gd")

var _device: int


func _init(device: int) -> void:
	_device = device


func press(button: JoyButton) -> void:
	GdextestCalls.tell(&"input_joy_button", [_device, button, true])


func release(button: JoyButton) -> void:
	GdextestCalls.tell(&"input_joy_button", [_device, button, false])


## Presses the button now. Await it to go on when it is released, after this many frames.
func hold(button: JoyButton, frames: int) -> Signal:
	GdextestCalls.tell(&"input_hold_joy_button", [_device, button, frames])
	return GdextestWait.new("hold", frames).done()


## A stick goes from -1 to 1, and a trigger from 0 to 1. It stays there until it is set again.
func set_axis(axis: JoyAxis, value: float) -> void:
	GdextestCalls.tell(&"input_joy_axis", [_device, axis, value])
