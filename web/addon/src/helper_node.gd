@tool
extends Node
## What the tag, the emitter and the publisher share: the way to their service.

const DEFAULT_SERVICE := ^"/root/PlaywrightService"

## The service, or any node that wraps it and has the methods that this node calls.
@export var service_path := DEFAULT_SERVICE


## Gives null in the editor, outside the tree, and when no service has the method.
func _call_service(method: StringName, arguments: Array = []) -> Variant:
	if Engine.is_editor_hint() or not is_inside_tree():
		return null
	for path: NodePath in [service_path, DEFAULT_SERVICE]:
		var service := get_node_or_null(path)
		if service != null and service.has_method(method):
			return service.callv(method, arguments)
	return null
