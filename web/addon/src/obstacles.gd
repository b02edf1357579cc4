extends RefCounted
## What would keep a player's click from a node that is visible in the tree.

const View := preload("view.gd")

const OFF_SCREEN := "off screen"


## `point` is in the node's own viewport. Gives nothing when the way is clear.
static func find(node: Node, point: Vector2) -> String:
	var viewport := node.get_viewport()
	var found := _within(viewport, node, point)
	while found.is_empty() and View.outer_of(viewport) != null:
		point = View.to_outer(viewport) * point
		var host: Node = viewport if viewport is Window else viewport.get_parent()
		viewport = View.outer_of(viewport)
		found = _within(viewport, host, point)
	if found.is_empty() and node is BaseButton:
		return "disabled" if (node as BaseButton).disabled or not node.can_process() else ""
	return found


static func _within(viewport: Viewport, node: Node, point: Vector2) -> String:
	if not viewport.get_visible_rect().has_point(point):
		return OFF_SCREEN
	if _is_clipped(node, point):
		return "clipped"
	if _is_under_window(viewport, node, point):
		return "covered"
	if node is not Window and _is_under_control(viewport, node, point):
		return "covered"
	for item: CanvasItem in _lineage(node):
		if is_zero_approx(item.modulate.a):
			return "transparent"
	return ""


## The node and the canvas items that it takes its place, colour and clipping from.
static func _lineage(node: Node) -> Array[CanvasItem]:
	var items: Array[CanvasItem] = []
	while node is CanvasItem:
		items.append(node)
		node = null if (node as CanvasItem).top_level else node.get_parent()
	return items


static func _holds(control: Control, point: Vector2) -> bool:
	var transform := control.get_global_transform_with_canvas()
	if is_zero_approx(transform.determinant()):
		return false
	var local := transform.affine_inverse() * point
	if control.has_method("_has_point"):
		return control.call("_has_point", local)
	return Rect2(Vector2.ZERO, control.size).has_point(local)


static func _is_clipped(node: Node, point: Vector2) -> bool:
	for item: CanvasItem in _lineage(node).slice(1):
		if item is Control and (item as Control).clip_contents and not _holds(item, point):
			return true
	return false


static func _is_under_window(viewport: Viewport, node: Node, point: Vector2) -> bool:
	var windows := viewport.get_embedded_subwindows()
	# They are listed from the back to the front.
	var first_above := windows.find(node) + 1 if node is Window else 0
	for window: Window in windows.slice(first_above):
		var is_there := Rect2(window.position, window.size).has_point(point)
		if window.visible and not window.mouse_passthrough and (window.exclusive or is_there):
			return true
	return false


static func _is_under_control(viewport: Viewport, node: Node, point: Vector2) -> bool:
	for control: Control in viewport.find_children("*", "Control", true, false):
		var filter := control.get_mouse_filter_with_override()
		# A click that a Control passes on reaches the world, but no Control beside it.
		var takes_click := (
			filter == Control.MOUSE_FILTER_STOP
			or (filter == Control.MOUSE_FILTER_PASS and node is Control)
		)
		if (
			takes_click
			and control.get_viewport() == viewport
			and control.is_visible_in_tree()
			and _holds(control, point)
			and _is_above(control, node)
			and not _is_clipped(control, point)
		):
			return true
	return false


## As the engine picks Controls: by layer and then by order in the tree, whatever the z index.
static func _is_above(control: Control, node: Node) -> bool:
	if control == node or node.is_ancestor_of(control):
		return false
	if node is not CanvasItem:
		return _layer(control) >= 0
	if _layer(control) != _layer(node):
		return _layer(control) > _layer(node)
	return control.is_greater_than(node)


static func _layer(item: CanvasItem) -> int:
	var layer := item.get_canvas_layer_node()
	return 0 if layer == null else layer.layer
