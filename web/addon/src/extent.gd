extends RefCounted
## The space that a node takes, in its own coordinates. A node with no shape of its own, such as a
## body, takes that of its first child that has one; failing that it is a point.


static func of_item(item: CanvasItem) -> Rect2:
	var own := _own_rect(item)
	if own.has_area() or item is Control:
		return own
	for child: Node in item.get_children():
		if child is Node2D and _own_rect(child).has_area():
			return (child as Node2D).transform * _own_rect(child)
	return Rect2()


static func of_spatial(spatial: Node3D) -> AABB:
	if spatial is GeometryInstance3D:
		return (spatial as GeometryInstance3D).get_aabb()
	for child: Node in spatial.get_children():
		var geometry := child as GeometryInstance3D
		if geometry != null:
			return geometry.transform * geometry.get_aabb()
	return AABB()


static func _own_rect(item: CanvasItem) -> Rect2:
	if item is Control:
		return Rect2(Vector2.ZERO, (item as Control).size)
	if item is Sprite2D and (item as Sprite2D).texture != null:
		return (item as Sprite2D).get_rect()
	if item is AnimatedSprite2D:
		return _frame_rect(item)
	# By name, since an export template can be built without the physics classes.
	if item.is_class("CollisionShape2D") and item.get("shape") != null:
		return (item.get("shape") as Resource).call("get_rect")
	return Rect2()


static func _frame_rect(sprite: AnimatedSprite2D) -> Rect2:
	var frames := sprite.sprite_frames
	if frames == null or not frames.has_animation(sprite.animation):
		return Rect2()
	var texture := frames.get_frame_texture(sprite.animation, sprite.frame)
	var size := Vector2.ZERO if texture == null else texture.get_size()
	return Rect2(sprite.offset - (size / 2.0 if sprite.centered else Vector2.ZERO), size)
