extends Node
## The addon's rules, with a recorder in place of the page. A script error fails the run through
## the engine's log, which the caller reads.

const Service := preload("res://addons/gdextest_web/src/playwright_service.gd")
const EXAMPLE := "res://addons/gdextest_web/examples/app_shell/playwright_example_screen.tscn"

var _held := 0
var _broken := 0
var _service: Service
var _page: Page
var _stage: Node


class Page:
	extends Service.Browser
	var elements := {}
	var messages: Array = []

	func send(kind: String, message: Dictionary) -> void:
		if kind == "elements":
			elements.merge(message["changed"], true)
			for key: String in message["removed"]:
				elements.erase(key)
		elif kind == "event":
			messages.append([message["record"]["event"], message["record"]["data"]])
		else:
			messages.append([kind] + message.values())


func _ready() -> void:
	await get_tree().process_frame
	get_tree().root.size = get_tree().root.content_scale_size
	_expect("off the web", PlaywrightService.get_element_map(), null)
	PlaywrightService.name = "Replaced"
	for method: Dictionary in get_script().get_script_method_list():
		if method["name"].begins_with("check_"):
			_start(true, true, false)
			await call(method["name"])
	print("checks: %d held, %d did not" % [_held, _broken])
	get_tree().quit(1 if _broken > 0 else 0)


func check_which_builds_publish() -> void:
	var policy := Service.PlaywrightPayloadPolicy.new([], [], {"listed": []})
	# Web, debug, the feature, `enabled` and `test_mode`; then how many of two events get out.
	var rows := {"01111": 0, "11000": 2, "11100": 2, "10011": 0, "10100": 0, "10110": 1, "10101": 1}
	for row: String in rows:
		_start(row[0] == "1", row[1] == "1", row[2] == "1")
		_service.configure(
			Service.PlaywrightConfig.new(row[3] == "1", row[4] == "1", true, 0, 0, policy)
		)
		_service.emit_event("listed")
		_service.emit_event("unlisted")
		_expect(row, _page.messages.size(), rows[row])


func check_settings() -> void:
	ProjectSettings.set_setting("gd_playwright/test_mode", true)
	_start(true, true, false)
	_expect("test mode", _page.messages, [["service_ready", {}]])
	_start(true, false, true)
	_expect("no policy", _page.messages, [])
	ProjectSettings.set_setting("gd_playwright/test_mode", false)
	_service.configure(null)
	_expect("settings read again", _service.get_element_map(), null)


func check_policy() -> void:
	var policy := Service.PlaywrightPayloadPolicy.new(["a"], ["", "unit_"], {"e": ["v"]}, {"s": 1})
	var keys := ["a", "unit_1", "ab"]
	_expect("elements", keys.map(policy.allows_element), [true, true, false])
	_expect("a rule that is no list", policy.allows_state("s", {}), false)
	var shared := [1]
	var cycle := []
	cycle.append({"again": cycle})
	var deep := []
	for level: int in 1500:
		deep = [deep]
	for value: Variant in [null, 1.5, "token", [shared, {"x": shared}], deep]:
		_expect(
			"allowed " + type_string(typeof(value)), policy.allows_event("e", {"v": value}), true
		)
	for value: Variant in [
		INF, &"a", Vector2.ONE, PackedByteArray(), self, {1: 1}, {&"a": 1}, cycle
	]:
		_expect(
			"denied " + type_string(typeof(value)), policy.allows_event("e", {"v": value}), false
		)
	cycle.clear()
	var secret := (
		"access_token api_key authorization cookie password private_key refresh_token secret "
		+ "session token auth_token sessionId cookies APIKey X-Auth-Token authtoken userPassword2 "
		+ "SESSION_KEY secret_keys myApiKeys"
	)
	var plain := "possession tokenizer secretary key keys keyboard author private_room"
	for key: String in (secret + " " + plain).split(" "):
		_expect(key, policy.allows_event("e", {"v": [{key: 1}]}), key in plain.split(" "))


func check_a_policy_that_comes_after_the_tags() -> void:
	_start(true, false, true)
	_tagged("late")
	for keys: Array in [[], ["late"], []]:
		var policy := Service.PlaywrightPayloadPolicy.new(keys)
		_service.configure(Service.PlaywrightConfig.new(true, false, true, 0, 0, policy))
		await _frames()
		_expect("policy", _page.elements.keys(), keys)


func check_names() -> void:
	_service.emit_event_to_browser(" a ")
	_service.emit_namespaced_event(" combat ", " began ", {"turn": 1})
	_service.emit_namespaced_event(" ", "b")
	_service.emit_namespaced_event("c", " ")
	_service.set_test_state(" ", {})
	_expect("names", _page.messages, [[" a ", {}], ["combat.began", {"turn": 1}], ["b", {}]])


func check_the_map() -> void:
	var map := _service.get_element_map()
	_service.register_element(" a ", Vector2(-1.9, 2.9), Vector2(3.9, 4), false)
	map.update_position("b", Vector2.ONE, Vector2.ONE, true)
	_expect(
		"deferred", [map.is_dirty(), _page.elements, map.get_all_keys()], [true, {}, ["a", "b"]]
	)
	await _frames()
	_expect("truncated", _page.elements["a"], {"x": -1, "y": 2, "w": 3, "h": 4, "visible": false})
	map.get_entry("b").center_x = 7
	map.flush_to_browser()
	_expect("an edited entry", _page.elements["b"]["x"], 7)
	_tagged("tag")
	_service.clear_elements()
	await _frames()
	_expect("a tag outlives clear", _page.elements.keys(), ["tag"])


func check_the_latest_tag_owns_its_key() -> void:
	var first: Control = _tagged("key")
	var second: Control = _tagged("key")
	second.position = Vector2(30, 0)
	first.position = Vector2(10, 0)
	await _frames()
	first.free()
	await _frames()
	_expect("displaced", _page.elements["key"]["x"], 30)
	second.free()
	await _frames()
	_expect("gone", _page.elements, {})


func check_tag_options() -> void:
	var slow: Control = _tagged("slow", {"poll_interval": 1000.0, "include_size": false})
	slow.size = Vector2(20, 20)
	await _frames()
	_expect("interval", _page.elements["slow"]["x"], 0)
	_service.emit_event("now")
	_expect("at an event", [_page.elements["slow"]["x"], _page.elements["slow"]["w"]], [10, 0])


func check_sizes_in_2d() -> void:
	var shape := CollisionShape2D.new()
	shape.shape = CircleShape2D.new()
	shape.position = Vector2(50, 0)
	var body := Area2D.new()
	body.add_child(shape)
	var texture := PlaceholderTexture2D.new()
	texture.size = Vector2(6, 4)
	var animated := AnimatedSprite2D.new()
	animated.sprite_frames = SpriteFrames.new()
	animated.sprite_frames.add_frame("default", texture)
	animated.centered = false
	var expected := {body: [50, 20], animated: [3, 6], Node2D.new(): [0, 0]}
	for node: Node2D in expected:
		_tagged("key", {}, node)
		await _frames()
		var entry: Dictionary = _page.elements["key"]
		_expect(node.get_class(), [entry["x"], entry["w"]], expected[node])


func check_nodes_with_no_place_on_the_screen() -> void:
	_stage.add_child(Camera3D.new())
	var behind: Node3D = _tagged("behind", {}, Node3D.new())
	var unseen := SubViewport.new()
	_stage.add_child(unseen)
	_tagged("unseen").reparent(unseen)
	for z: float in [5.0, -5.0]:
		behind.position.z = z
		await _frames()
		_expect("behind the camera", _page.elements["behind"]["visible"], z < 0)
	_expect("in a viewport that nothing shows", _page.elements["unseen"]["visible"], false)


func check_scan() -> void:
	var marked := Node2D.new()
	marked.set_meta(Service.META_KEY, " marked ")
	_stage.add_child(marked)
	_service.register_element("manual", Vector2.ONE, Vector2.ONE)
	_service.scan_scene()
	_service.scan_scene(true)
	await _frames()
	_expect("scan", [_page.elements.keys(), marked.get_child_count()], [["marked"], 1])


func check_the_example_scene() -> void:
	var screen := (load(EXAMPLE) as PackedScene).instantiate()
	_stage.add_child(screen)
	await _frames()
	_expect("tag", _page.elements["start_button"]["w"], 280)
	var publisher: PlaywrightStatePublisher = screen.get_node("ScreenState")
	screen.get_node("StartButton").emit_signal("pressed")
	screen.get_node("RouteLoadedEvent").call("emit_playwright_event", {"route": "other"})
	publisher.set_value("a", 1, false)
	publisher.publish({"b": 2})
	publisher.erase_value("route")
	screen.free()
	var expected := [
		["route_loaded", {"route": "example"}],
		["state", "screen", {"route": "example"}],
		["start_pressed", {}],
		["route_loaded", {"route": "other"}],
		["state", "screen", {"route": "example", "a": 1, "b": 2}],
		["state", "screen", {"a": 1}],
		["clear_state", "screen"],
	]
	_expect("helper nodes", _page.messages, expected)


func _start(is_web: bool, is_debug: bool, has_feature: bool) -> void:
	if _service != null:
		_stage.free()
		_service.free()
	_page = Page.new()
	_service = Service.new()
	_service.name = "PlaywrightService"
	_service.set("_build", Service.build_of(is_web, is_debug, has_feature))
	_service.set("_browser", _page)
	get_tree().root.add_child(_service)
	_stage = Node.new()
	add_child(_stage)


func _tagged(key: String, settings := {}, node: Node = Control.new()) -> Node:
	var tag := PlaywrightTagNode.new()
	tag.tag_key = key
	for property: String in settings:
		tag.set(property, settings[property])
	node.add_child(tag)
	_stage.add_child(node)
	return node


func _frames() -> void:
	for frame: int in 3:
		await get_tree().process_frame


func _expect(what: String, actual: Variant, expected: Variant) -> void:
	if actual == expected:
		_held += 1
	else:
		_broken += 1
		print("%s: expected %s, got %s" % [what, expected, actual])
