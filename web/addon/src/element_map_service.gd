class_name ElementMapService
extends RefCounted
## The elements by key, in the root viewport's units, and which of them the page has yet to get.

## The frame's layout is done, and its positions are published.
signal settled

const Obstacles := preload("obstacles.gd")
const Tracker := preload("tracker.gd")
const View := preload("view.gd")

var _owner: Node
var _tree := Engine.get_main_loop() as SceneTree
var _entries: Dictionary[String, ElementEntry] = {}
## For each key that follows a node, the one tracker that may change it.
var _trackers: Dictionary[String, Tracker] = {}
var _views: Dictionary[Viewport, View] = {}
var _dirty: Dictionary[String, bool] = {}
var _to_canvas := Transform2D.IDENTITY
var _canvas_size: Vector2i
var _was_drawn := false
var _awaits_layout := false


class ElementEntry:
	var key: String
	var center_x: float
	var center_y: float
	var width: float
	var height: float
	var visible: bool

	func to_dict(to_canvas := Transform2D.IDENTITY) -> Dictionary:
		# Snapped first, or 360 could come out of a stretch and back as 359.
		var center := (to_canvas * Vector2(center_x, center_y)).snappedf(0.01)
		var size := (Vector2(width, height) * to_canvas.get_scale()).abs().snappedf(0.01)
		return {
			"x": int(center.x),
			"y": int(center.y),
			"w": int(size.x),
			"h": int(size.y),
			"visible": visible,
		}


## `owner` publishes the changes, if it is a service. With null the map stops its work per frame.
func setup(owner: Node) -> void:
	if _tree.process_frame.is_connected(_begin_frame):
		_tree.process_frame.disconnect(_begin_frame)
		RenderingServer.frame_pre_draw.disconnect(_end_frame)
	_owner = owner
	if owner != null:
		# Both signals come while the game is paused, and the second after tweens and layout.
		_tree.process_frame.connect(_begin_frame)
		RenderingServer.frame_pre_draw.connect(_end_frame)


## Takes the key over, also from a tag.
func register(key: String, center: Vector2, size: Vector2, visible := true) -> void:
	_stop_following(key.strip_edges())
	update_position(key, center, size, visible)


func update_position(key: String, center: Vector2, size: Vector2, visible := true) -> void:
	var trimmed := key.strip_edges()
	if trimmed.is_empty():
		return
	var entry: ElementEntry = _entries.get(trimmed)
	if entry == null:
		entry = ElementEntry.new()
		entry.key = trimmed
		_entries[trimmed] = entry
	elif (
		Vector2(entry.center_x, entry.center_y) == center
		and Vector2(entry.width, entry.height) == size
		and entry.visible == visible
	):
		return
	entry.center_x = center.x
	entry.center_y = center.y
	entry.width = size.x
	entry.height = size.y
	entry.visible = visible
	_mark(trimmed)


func unregister(key: String) -> void:
	var trimmed := key.strip_edges()
	_stop_following(trimmed)
	if _entries.erase(trimmed):
		_mark(trimmed)


## Tags that are still in the tree come back by themselves, with the next frame or event.
func clear() -> void:
	for key: String in _entries:
		_mark(key)
	_entries.clear()
	for tracker: Tracker in _trackers.values():
		tracker.invalidate()


func has_element(key: String) -> bool:
	return _entries.has(key)


func get_entry(key: String) -> ElementEntry:
	return _entries.get(key)


func get_all_entries() -> Dictionary[String, ElementEntry]:
	return _entries.duplicate()


func get_all_keys() -> Array[String]:
	return _entries.keys()


func get_element_count() -> int:
	return _entries.size()


func is_dirty() -> bool:
	return not _dirty.is_empty()


## Sends every entry now, so that an edit to an entry's own fields is published too.
func flush_to_browser() -> void:
	publish_again()
	_flush()


func publish_again() -> void:
	for key: String in _entries:
		_mark(key)


## Keeps the tracker's key at its node, in place of whatever had that key.
func follow(tracker: Tracker) -> void:
	_stop_following(tracker.key)
	_trackers[tracker.key] = tracker
	var viewport := tracker.node.get_viewport()
	if viewport not in _views:
		_views[viewport] = View.new(viewport)
	tracker.view = _views[viewport]
	tracker.view.trackers[tracker] = true
	tracker.view.look()
	_measure(tracker)


## A tracker that was displaced removes nothing.
func unfollow(tracker: Tracker) -> void:
	if _trackers.get(tracker.key) == tracker:
		unregister(tracker.key)


## Publishes where everything is at this moment, whatever the tags' intervals.
func catch_up() -> void:
	_sweep(true)


## Whether an element has just appeared in a container, which places it later in the frame.
func awaits_layout() -> bool:
	return _awaits_layout


## What keeps a click from the element. It is too costly to work out every frame, so readers ask.
func find_obstacle(key: String) -> String:
	catch_up()
	if _awaits_layout:
		return "not laid out yet"
	var tracker: Tracker = _trackers.get(key)
	if tracker != null:
		return Obstacles.find(tracker.node, tracker.area.get_center())
	var entry := get_entry(key)
	if entry == null:
		return ""
	var center := Vector2(entry.center_x, entry.center_y)
	return "" if _tree.root.get_visible_rect().has_point(center) else Obstacles.OFF_SCREEN


func _stop_following(key: String) -> void:
	var tracker: Tracker = _trackers.get(key)
	if tracker == null:
		return
	_trackers.erase(key)
	tracker.view.trackers.erase(tracker)
	if tracker.view.trackers.is_empty():
		_views.erase(tracker.view.viewport)
	tracker.view = null


func _mark(key: String) -> void:
	if _dirty.is_empty():
		_flush.call_deferred()
	_dirty[key] = true


func _begin_frame() -> void:
	# The engine skips drawing when nothing changed in low-processor mode, and when headless.
	if not _was_drawn:
		_end_frame()
	_was_drawn = false


func _end_frame() -> void:
	_was_drawn = true
	_sweep(false)
	_awaits_layout = false
	settled.emit()


func _sweep(is_urgent: bool) -> void:
	var now := Time.get_ticks_msec()
	for view: View in _views.values():
		view.look()
		# This loop is all that a still element costs a frame, so it calls no script function.
		for tracker: Tracker in view.trackers.keys():
			var item := tracker.item
			if item:
				if item.get_global_transform_with_canvas() == tracker.seen_2d:
					continue
			elif tracker.spatial.global_transform == tracker.seen_3d:
				continue
			if is_urgent or now >= tracker.due_ms:
				_measure(tracker)
	_flush()


func _measure(tracker: Tracker) -> void:
	var was_shown := tracker.is_shown
	tracker.measure()
	if tracker.is_shown and not was_shown and tracker.is_in_container():
		_awaits_layout = true
	var area := tracker.view.to_root * tracker.area
	var size := area.size if tracker.has_size else Vector2.ZERO
	update_position(tracker.key, area.get_center(), size, tracker.is_shown)


## Published units are the root viewport's, counted from the canvas's corner and across any black
## bars. A reader that stretches them over the canvas is then right in every stretch mode.
func _measure_canvas() -> void:
	var root := _tree.root
	var pixels := Vector2(root.size).max(Vector2.ONE)
	var to_pixels := root.get_final_transform()
	var stretch := (to_pixels * root.global_canvas_transform.affine_inverse()).get_scale()
	var size := (pixels / stretch).round()
	var to_canvas := to_pixels.scaled(size / pixels)
	if not to_canvas.is_equal_approx(_to_canvas) or Vector2i(size) != _canvas_size:
		_to_canvas = to_canvas
		_canvas_size = Vector2i(size)
		publish_again()


func _flush() -> void:
	_measure_canvas()
	if _dirty.is_empty():
		return
	var changed := {}
	var removed: Array[String] = []
	for key: String in _dirty:
		if key in _entries:
			changed[key] = _entries[key].to_dict(_to_canvas)
		else:
			removed.append(key)
	_dirty.clear()
	if is_instance_valid(_owner) and _owner.has_method("_publish_elements"):
		_owner.call("_publish_elements", changed, removed, _canvas_size)
