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


## Shift, Ctrl, Alt and Meta apply to other events while they are held.
func press_key(key: Key) -> void:
	GdextestCalls.tell(&"input_key", [key, 0, true])


func release_key(key: Key) -> void:
	GdextestCalls.tell(&"input_key", [key, 0, false])


func tap_key(key: Key) -> void:
	press_key(key)
	release_key(key)


## Types into the Control that has the focus.
func type_text(text: String) -> void:
	for character: String in text:
		var unicode: int = character.unicode_at(0)
		# The keys of printable ASCII are numbered as its capitals are.
		var key: int = character.to_upper().unicode_at(0) if unicode < 127 else 0
		if character in "\n\t":
			key = KEY_ENTER if character == "\n" else KEY_TAB
			unicode = 0
		GdextestCalls.tell(&"input_key", [key, unicode, true])
		GdextestCalls.tell(&"input_key", [key, unicode, false])


## Moves the pointer to a position in the root viewport.
func move_mouse(position: Vector2) -> void:
	GdextestCalls.tell(&"input_move", [position])


func press_mouse(button: MouseButton) -> void:
	GdextestCalls.tell(&"input_button", [button, true])


func release_mouse(button: MouseButton) -> void:
	GdextestCalls.tell(&"input_button", [button, false])


## Moves the pointer to the middle of a visible Control.
func hover(control: Control) -> void:
	GdextestCalls.tell(&"input_hover", [GdextestCalls.id_of(control)])


## Clicks the middle of a visible Control. Whatever covers it takes the click, as on a screen.
func click(control: Control) -> void:
	hover(control)
	press_mouse(MOUSE_BUTTON_LEFT)
	release_mouse(MOUSE_BUTTON_LEFT)
