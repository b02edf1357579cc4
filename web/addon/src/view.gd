extends RefCounted
## One viewport that holds tagged nodes, and where it appears in the root viewport.

var viewport: Viewport
## A set of trackers. They refer to this script, so it cannot name their type.
var trackers: Dictionary[RefCounted, bool] = {}
var to_root := Transform2D.IDENTITY
var is_shown := false

var _seen: Array = []


func _init(of: Viewport) -> void:
	viewport = of


## The viewport that draws `inner`, or null if none does by itself, as with a viewport texture.
static func outer_of(inner: Viewport) -> Viewport:
	var parent := inner.get_parent()
	if inner is SubViewport:
		return parent.get_viewport() if parent is SubViewportContainer else null
	if parent == null:
		return null
	var outer := parent.get_viewport()
	while not outer.gui_embed_subwindows and outer.get_parent() != null:
		outer = outer.get_parent().get_viewport()
	return outer


## The reverse of the way that the engine passes a click down to `inner`.
static func to_outer(inner: Viewport) -> Transform2D:
	var own := inner.get_final_transform()
	if inner is Window:
		return own.translated((inner as Window).position)
	var container: SubViewportContainer = inner.get_parent()
	var shrink := container.stretch_shrink if container.stretch else 1
	return container.get_global_transform_with_canvas() * own.scaled(Vector2.ONE * shrink)


## Brings `to_root` up to date, and has every tracker measured again if the view has changed.
func look() -> void:
	to_root = Transform2D.IDENTITY
	is_shown = true
	var inner := viewport
	while inner.get_parent() != null:
		_apply_camera_move(inner)
		var outer := outer_of(inner)
		if outer == null:
			is_shown = false
			break
		if inner is Window:
			is_shown = is_shown and (inner as Window).visible
		else:
			is_shown = is_shown and (inner.get_parent() as Control).is_visible_in_tree()
		to_root = to_outer(inner) * to_root
		inner = outer
	_apply_camera_move(inner)
	var seen: Array = [to_root, is_shown, viewport.get_visible_rect()]
	var camera := viewport.get_camera_3d()
	if camera != null:
		seen.append_array([camera.get_camera_transform(), camera.get_camera_projection()])
	if seen != _seen:
		_seen = seen
		for tracker: RefCounted in trackers:
			tracker.call("invalidate")


## A Camera2D hears of its own move only at the end of the frame, which an event cannot wait for.
static func _apply_camera_move(of: Viewport) -> void:
	var camera := of.get_camera_2d()
	if camera != null:
		camera.force_update_transform()
