@tool
class_name PlaywrightTagNode
extends "helper_node.gd"
## Publishes where its parent, a Control, Node2D or Node3D, is on the screen.
##
## It does no work of its own per frame: the element map follows all tags in one pass.

const ElementMap := preload("element_map_service.gd")

const META_KEY := "playwright"
const GROUP := &"gd_playwright_tags"

## When blank, the parent's `playwright` metadata is the key.
@export var tag_key := "":
	set(value):
		tag_key = value
		if is_node_ready():
			refresh_registration()
@export var include_size := true:
	set(value):
		include_size = value
		if _tracker != null:
			_tracker.has_size = value
			_tracker.invalidate()
## Real seconds between updates; 0 is every frame. An event always brings it up to date.
@export_range(0.0, 1.0, 0.01, "or_greater") var poll_interval := 0.0

var _given_map: ElementMap
var _map: ElementMap
var _tracker: ElementMap.Tracker


## Not `_ready`, which a node that is moved to another parent does not get again.
func _enter_tree() -> void:
	add_to_group(GROUP)
	if is_node_ready():
		refresh_registration()


func _ready() -> void:
	refresh_registration()


func _exit_tree() -> void:
	_unregister()


## Uses this map in place of the service's.
func set_element_map(map: ElementMap) -> void:
	_given_map = map
	refresh_registration()


## Reads the key again and takes it over.
func refresh_registration() -> void:
	_unregister()
	var parent := get_parent()
	if not is_inside_tree() or not (parent is CanvasItem or parent is Node3D):
		return
	_map = _given_map if _given_map != null else _call_service(&"get_element_map")
	var key := get_resolved_key_preview()
	if _map != null and not key.is_empty():
		_tracker = ElementMap.Tracker.new(key, parent, include_size, poll_interval)
		_map.follow(_tracker)


func get_resolved_key_preview() -> String:
	var key := tag_key.strip_edges()
	if key.is_empty() and get_parent() != null:
		return str(get_parent().get_meta(META_KEY, "")).strip_edges()
	return key


func _unregister() -> void:
	if _tracker != null:
		_map.unfollow(_tracker)
	_tracker = null
