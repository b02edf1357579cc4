@tool
class_name PlaywrightStatePublisher
extends "helper_node.gd"
## Keeps one namespace of `window.godotTestState`.

@export var state_namespace := ""
@export var publish_on_ready := true
@export var clear_on_exit := false
@export var state := {}


func _ready() -> void:
	if publish_on_ready:
		publish()


func _exit_tree() -> void:
	if clear_on_exit:
		clear()


## Sends the state with `extra` laid over it. `extra` is not kept.
func publish(extra: Dictionary = {}) -> void:
	var trimmed := state_namespace.strip_edges()
	if not trimmed.is_empty():
		_call_service(&"set_test_state", [trimmed, state.merged(extra, true)])


func set_value(key: String, value: Variant, publish_now := true) -> void:
	state[key] = value
	if publish_now:
		publish()


func erase_value(key: String, publish_now := true) -> void:
	state.erase(key)
	if publish_now:
		publish()


## Removes the namespace from the page, and leaves `state` as it is.
func clear() -> void:
	var trimmed := state_namespace.strip_edges()
	if not trimmed.is_empty():
		_call_service(&"clear_test_state", [trimmed])
