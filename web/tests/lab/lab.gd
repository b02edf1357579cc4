extends Node
## A game that the browser tests set up, by calling `window.lab(method, json)`.

const Scenes := preload("scenes.gd")
const Bench := preload("bench.gd")

var _callback := JavaScriptBridge.create_callback(_obey)
var _scenes: Scenes


func _ready() -> void:
	configure()
	stage("control")
	PlaywrightService.set_state("lab", {"value": "ready"})
	PlaywrightService.emit_event("note", {"value": "ready"})
	JavaScriptBridge.get_interface("window").set("lab", _callback)


func configure(enabled := true, most := 1000, kept := 500, logs := false) -> void:
	var policy := PlaywrightServiceModule.PlaywrightPayloadPolicy.new(
		["target"],
		["open"],
		{"hit": [], "note": ["value", "auth_token"], "shown": []},
		{"lab": ["value"]}
	)
	PlaywrightService.configure(
		PlaywrightServiceModule.PlaywrightConfig.new(enabled, false, logs, most, kept, policy)
	)


func stage(scene: String, mode := 1, aspect := 1, scale_mode := 0, factor := 1.0) -> void:
	var root := get_tree().root
	root.content_scale_mode = mode as Window.ContentScaleMode
	root.content_scale_aspect = aspect as Window.ContentScaleAspect
	root.content_scale_stretch = scale_mode as Window.ContentScaleStretch
	root.content_scale_factor = factor
	get_tree().paused = false
	if _scenes != null:
		_scenes.free()
	root.canvas_transform = Transform2D.IDENTITY
	_scenes = Scenes.new()
	add_child(_scenes)
	_scenes.call(scene)


func change(method: String, arguments: Array = []) -> void:
	_scenes.callv(method, arguments)


func service(method: String, arguments: Array = []) -> void:
	PlaywrightService.callv(method, arguments)


func burst(count: int) -> void:
	for number: int in count:
		PlaywrightService.emit_event("note", {"value": number})


func break_a_script() -> void:
	var script := GDScript.new()
	script.source_code = "func ("
	script.reload()


## All that the addon has the engine call every frame.
func frame_work() -> int:
	var hooks := get_tree().process_frame.get_connections()
	hooks.append_array(RenderingServer.frame_pre_draw.get_connections())
	var nodes := get_tree().root.find_children("*", "", true, false).filter(
		func(node: Node) -> bool:
			var is_addons := node is PlaywrightTagNode or node == PlaywrightService
			return is_addons and (node.is_processing() or node.is_physics_processing())
	)
	var ours := hooks.filter(
		func(hook: Dictionary) -> bool: return hook["callable"].get_object() is ElementMapService
	)
	return ours.size() + nodes.size()


func bench(frames: int) -> Dictionary:
	return Bench.run(_scenes, frames)


func _obey(arguments: Array) -> void:
	var answer: Variant = callv(arguments[0], JSON.parse_string(arguments[1]))
	JavaScriptBridge.get_interface("window").set("labAnswer", JSON.stringify(answer))
