extends Node
# gdlint: disable=max-public-methods
## Each scene has one small `target`, which tells the page itself when the engine hands it a click.

const SIDE := 8.0

var target: Node
var crowd: Array[Control] = []


class Sprite:
	extends Sprite2D
	signal clicked

	func _input(event: InputEvent) -> void:
		var click := make_input_local(event) as InputEventMouseButton
		if click != null and click.pressed and get_rect().has_point(click.position):
			clicked.emit()


class Box:
	extends MeshInstance3D
	signal clicked

	func _input(event: InputEvent) -> void:
		var click := event as InputEventMouseButton
		if click != null and click.pressed:
			var camera := get_viewport().get_camera_3d()
			var origin := camera.project_ray_origin(click.position)
			var ray := camera.project_ray_normal(click.position)
			if (global_transform * get_aabb()).intersects_ray(origin, ray) != null:
				clicked.emit()


func control(parent: Node = self, at := Vector2(40, 70), key := "target") -> BaseButton:
	var button := TextureButton.new()
	button.custom_minimum_size = Vector2(SIDE, SIDE)
	button.button_down.connect(_hit)
	_tag(_add(parent, button, {"position": at, "size": Vector2(SIDE, SIDE)}), key)
	return button


func sprite(parent: Node = self, at := Vector2(60, 90)) -> void:
	var node := Sprite.new()
	node.texture = ImageTexture.create_from_image(
		Image.create_empty(10, 10, false, Image.FORMAT_L8)
	)
	node.clicked.connect(_hit)
	_tag(_add(parent, node, {"position": at, "centered": false}))


func camera_2d() -> void:
	var settings := {"zoom": Vector2(2, 2), "ignore_rotation": false, "rotation": 0.4}
	_add(self, Camera2D.new(), settings.merged({"name": "Camera", "position": Vector2(900, 700)}))
	sprite(self, Vector2(930, 740))


func canvas_layer() -> void:
	_add(self, Camera2D.new(), {"position": Vector2(500, 500)})
	var settings := {"offset": Vector2(120, 40), "rotation": 0.3, "scale": Vector2(1.5, 2)}
	control(_add(self, CanvasLayer.new(), settings))


func rotated_control() -> void:
	var parent := _add(self, Control.new(), {"position": Vector2(200, 150), "rotation": 0.9})
	var button := control(parent)
	button.size = Vector2(90, SIDE)
	button.rotation = 1.3


func sub_viewport() -> void:
	var outer := _viewport(self, Vector2(50, 100), Vector2(240, 300), 2)
	var inner := _viewport(outer, Vector2(20, 30), Vector2(90, 100), 1)
	inner.size_2d_override = Vector2i(180, 200)
	inner.size_2d_override_stretch = true
	control(inner, Vector2(120, 150))


func camera_in_sub_viewport() -> void:
	var viewport := _viewport(self, Vector2(50, 100), Vector2(200, 200), 1)
	_add(viewport, Camera2D.new(), {"position": Vector2(400, 400)})
	sprite(viewport, Vector2(440, 370))


func window() -> void:
	control(_add(self, Window.new(), {"position": Vector2i(90, 150), "size": Vector2i(150, 150)}))


func node_3d(parent: Node = self) -> void:
	var view := {"name": "Camera", "position": Vector3(1, 2, 9), "rotation": Vector3(-0.2, 0.1, 0)}
	_add(parent, Camera3D.new(), view)
	var box := Box.new()
	box.mesh = BoxMesh.new()
	# Drawing it would only have the software renderer compile shaders for many seconds.
	box.layers = 0
	box.clicked.connect(_hit)
	_tag(_add(parent, box, {"position": Vector3(-1.5, 1, 0), "scale": Vector3.ONE * 0.4}))


func node_3d_in_sub_viewport() -> void:
	node_3d(_viewport(self, Vector2(20, 120), Vector2(280, 280), 1))


func crowded() -> void:
	for number: int in 1000:
		crowd.append(control(self, Vector2(number % 40, number / 40.0) * SIDE, "open%d" % number))


## A menu that is built and announced in one call, before its containers have placed anything.
func menu() -> void:
	var column := _add(self, VBoxContainer.new(), {"position": Vector2(100, 100)})
	_add(column, Control.new(), {"custom_minimum_size": Vector2(SIDE, 150)})
	control(column, Vector2.ZERO)
	PlaywrightService.emit_event("shown")
	PlaywrightService.emit_event("note", {"value": "after"})


func move(x: float, y: float) -> void:
	target.set("position", Vector2(x, y))
	PlaywrightService.emit_event("shown")


func move_camera() -> void:
	var camera := get_node("Camera")
	camera.set("position", camera.get("position") * 1.03)
	PlaywrightService.emit_event("shown")


func move_while_paused() -> void:
	get_tree().paused = true
	target.process_mode = Node.PROCESS_MODE_ALWAYS
	target.get_child(0).process_mode = Node.PROCESS_MODE_PAUSABLE
	target.set("position", Vector2(200, 300))


func reparent_target() -> void:
	target.reparent(_viewport(self, Vector2(100, 200), Vector2(200, 200), 1), false)


func register_by_hand() -> void:
	var rect := (target as Control).get_rect()
	PlaywrightService.register_element("target", rect.get_center(), rect.size)


func put(property: String, value: Variant) -> void:
	target.set(property, value)


func rename(key: String) -> void:
	target.get_child(0).set("tag_key", key)


func obstruct(obstacle: String) -> void:
	var whole := {"name": "Obstacle", "size": Vector2(320, 480)}
	match obstacle:
		"panel":
			_add(self, Panel.new(), whole)
		"label":
			_add(self, Label.new(), whole)
		"background":
			move_child(_add(self, Panel.new(), whole), 0)
		"dialog":
			_add(self, Window.new(), {"position": Vector2i(20, 50), "size": Vector2i(100, 100)})
		"clip":
			target.reparent(_add(self, Control.new(), {"size": Vector2.ONE, "clip_contents": true}))
		"fade":
			target.reparent(_add(self, Node2D.new(), {"modulate": Color.TRANSPARENT}))
		"away":
			target.set("position", Vector2(-50, 70))
		"disable":
			target.set("disabled", true)


func _viewport(parent: Node, at: Vector2, size: Vector2, shrink: int) -> SubViewport:
	var settings := {"position": at, "size": size, "stretch": true, "stretch_shrink": shrink}
	return _add(_add(parent, SubViewportContainer.new(), settings), SubViewport.new(), {})


func _add(parent: Node, node: Node, settings: Dictionary) -> Node:
	for property: String in settings:
		node.set(property, settings[property])
	parent.add_child(node)
	return node


func _tag(node: Node, key := "target") -> void:
	target = node
	_add(node, PlaywrightTagNode.new(), {"tag_key": key})


func _hit() -> void:
	JavaScriptBridge.eval("window.labHits = (window.labHits ?? 0) + 1", true)
	PlaywrightService.emit_event("hit")
