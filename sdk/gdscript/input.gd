class_name GdextestInput
extends RefCounted
## Sends input as a device would: it reaches [code]_input[/code], the GUI and [Input] at once.
##
## Whatever is still held when the test ends is released.

@warning_ignore_start("inferred_declaration")
const GdextestCalls := preload("calls.gd")


func press_action(action: StringName) -> void:
	set_action_strength(action, 1.0)


func release_action(action: StringName) -> void:
	set_action_strength(action, 0.0)


## From 0, released, to 1.
func set_action_strength(action: StringName, strength: float) -> void:
	GdextestCalls.tell(&"input_action", [action, strength])


## Presses the action now. Await it to go on when it is released, after this many frames.
func hold_action(action: StringName, frames: int) -> Signal:
	GdextestCalls.tell(&"input_hold_action", [action, frames])
	return GdextestWait.new("hold_action", frames).done()


## Shift, Ctrl, Alt and Meta apply to other events while they are held.
func press_key(key: Key) -> void:
	GdextestCalls.tell(&"input_key", [key, true])


func release_key(key: Key) -> void:
	GdextestCalls.tell(&"input_key", [key, false])


func tap_key(key: Key) -> void:
	press_key(key)
	release_key(key)


## Presses the key now. Await it to go on when it is released, after this many frames.
func hold_key(key: Key, frames: int) -> Signal:
	GdextestCalls.tell(&"input_hold_key", [key, frames])
	return GdextestWait.new("hold_key", frames).done()


## Types into the Control that has the focus.
func type_text(text: String) -> void:
	GdextestCalls.tell(&"input_text", [text])


## Moves the pointer to a position in the root viewport.
func move_mouse(position: Vector2) -> void:
	GdextestCalls.tell(&"input_move", [position])


## Sends a motion whose [code]relative[/code] is the offset, also while the mouse is captured.
func move_mouse_by(offset: Vector2) -> void:
	GdextestCalls.tell(&"input_move_by", [offset])


func press_mouse(button: MouseButton) -> void:
	GdextestCalls.tell(&"input_button", [button, true])


func release_mouse(button: MouseButton) -> void:
	GdextestCalls.tell(&"input_button", [button, false])


## Presses the button now. Await it to go on when it is released, after this many frames.
func hold_mouse(button: MouseButton, frames: int) -> Signal:
	GdextestCalls.tell(&"input_hold_button", [button, frames])
	return GdextestWait.new("hold_mouse", frames).done()


## Turns the wheel at the pointer, in a direction such as [constant MOUSE_BUTTON_WHEEL_DOWN].
## One notch has a factor of 1.
func scroll(direction: MouseButton, factor: float = 1.0) -> void:
	GdextestCalls.tell(&"input_scroll", [direction, factor])


## Moves the pointer to the middle of a Control that is on the screen.
func hover(control: Control) -> void:
	GdextestCalls.tell(&"input_hover", [GdextestCalls.id_of(control)])


## Clicks the middle of a Control that is on the screen. Whatever covers it takes the click.
func click(control: Control) -> void:
	GdextestCalls.tell(&"input_click", [GdextestCalls.id_of(control)])


## The first gamepad is device 0.
func gamepad(device: int) -> GdextestGamepad:
	return GdextestGamepad.new(device)


## The first finger has the index 0.
func finger(index: int) -> GdextestFinger:
	return GdextestFinger.new(index)
