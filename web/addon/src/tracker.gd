extends RefCounted
## Measures one tagged node, and knows what it looked like when it last did.

const Extent := preload("extent.gd")
const View := preload("view.gd")

## No node has this transform, so a tracker that holds it counts as moved.
const STALE_2D := Transform2D(Vector2.INF, Vector2.INF, Vector2.INF)
const STALE_3D := Transform3D(Basis.IDENTITY, Vector3.INF)

var key: String
var has_size: bool
var node: Node
## The node again, under the one of these two types that it has.
var item: CanvasItem
var spatial: Node3D
var view: View
var seen_2d := STALE_2D
var seen_3d := STALE_3D
var due_ms := 0
## In the units of the node's own viewport.
var area: Rect2
var is_shown := false

var _interval_ms: int


func _init(element_key: String, target: Node, with_size: bool, interval: float) -> void:
	key = element_key
	has_size = with_size
	node = target
	item = target as CanvasItem
	spatial = target as Node3D
	_interval_ms = int(interval * 1000.0)
	# Signals for these two leave a frame with only the transform to compare.
	target.connect("visibility_changed", invalidate)
	if item != null:
		item.item_rect_changed.connect(invalidate)


func invalidate() -> void:
	seen_2d = STALE_2D
	seen_3d = STALE_3D


func measure() -> void:
	due_ms = Time.get_ticks_msec() + _interval_ms
	is_shown = view.is_shown and node.call("is_visible_in_tree")
	if item != null:
		seen_2d = item.get_global_transform_with_canvas()
		area = seen_2d * Extent.of_item(item)
	else:
		seen_3d = spatial.global_transform
		_project(view.viewport.get_camera_3d())
	if not area.is_finite():
		area = Rect2()
		is_shown = false


func is_in_container() -> bool:
	var ancestor := node.get_parent()
	while ancestor != null and ancestor is not Container:
		ancestor = ancestor.get_parent()
	return ancestor != null


func _project(camera: Camera3D) -> void:
	var box := Extent.of_spatial(spatial)
	var middle := seen_3d * box.get_center()
	if camera == null or camera.is_position_behind(middle):
		area = Rect2()
		is_shown = false
		return
	var center := camera.unproject_position(middle)
	var outline := Rect2(center, Vector2.ZERO)
	for index: int in 8:
		var corner := seen_3d * box.get_endpoint(index)
		if not camera.is_position_behind(corner):
			outline = outline.expand(camera.unproject_position(corner))
	# In perspective the outline's own centre may miss the body.
	area = Rect2(center - outline.size / 2.0, outline.size)
