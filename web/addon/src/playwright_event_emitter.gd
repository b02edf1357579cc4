@tool
class_name PlaywrightEventEmitter
extends "helper_node.gd"
## An event that is written in the Inspector.

@export var event_name := ""
@export var emit_on_ready := false
@export var payload := {}


func _ready() -> void:
	if emit_on_ready:
		emit_playwright_event()


## Sends the payload with `extra` laid over it.
func emit_playwright_event(extra: Dictionary = {}) -> void:
	var trimmed := event_name.strip_edges()
	if not trimmed.is_empty():
		_call_service(&"emit_event", [trimmed, payload.merged(extra, true)])
