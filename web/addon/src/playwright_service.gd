class_name PlaywrightServiceModule
extends Node
## Publishes elements, events and state to the page of a web export.
##
## A debug export always publishes. A release export does only with the export feature
## `gd_playwright_diagnostics`, when enabled, and within its policy. Anywhere else every call
## returns at once, and nothing runs per frame.

enum Build { SILENT, DEBUG, DIAGNOSTICS }

const Browser := preload("browser.gd")
const ElementMap := preload("element_map_service.gd")
const Metadata := preload("metadata.gd")
const Policy := preload("payload_policy.gd")
const Settings := preload("settings.gd")

const META_KEY := Metadata.KEY
const DIAGNOSTICS_EXPORT_FEATURE := "gd_playwright_diagnostics"

var _build := build_of(
	OS.has_feature("web"), OS.is_debug_build(), OS.has_feature(DIAGNOSTICS_EXPORT_FEATURE)
)
var _browser := Browser.new()
var _config: PlaywrightConfig
var _map: ElementMap
var _has_left := false
## Messages that wait, in order, for containers to place the elements that they announce.
var _held: Array[Array] = []
## The element keys and the canvas size that the page has.
var _published := {}
var _canvas: Vector2i
var _logged: Dictionary[String, bool] = {}


class PlaywrightPayloadPolicy:
	extends Policy


class PlaywrightConfig:
	var enabled: bool
	var test_mode: bool
	var log_events: bool
	var buffer_max: int
	var buffer_trim: int
	var payload_policy: PlaywrightPayloadPolicy

	func _init(
		is_enabled := false,
		is_test_mode := false,
		logs_events := true,
		most_events := 1000,
		events_kept := 500,
		policy: PlaywrightPayloadPolicy = null
	) -> void:
		enabled = is_enabled
		test_mode = is_test_mode
		log_events = logs_events
		buffer_max = most_events
		buffer_trim = events_kept
		payload_policy = policy


static func build_of(is_web: bool, is_debug: bool, has_diagnostics: bool) -> Build:
	if is_web and is_debug:
		return Build.DEBUG
	return Build.DIAGNOSTICS if is_web and has_diagnostics else Build.SILENT


func _enter_tree() -> void:
	_has_left = false
	_browser.find_obstacle = _find_obstacle
	_refresh_tags()


func _ready() -> void:
	if get_config().test_mode:
		emit_event("service_ready")


func _exit_tree() -> void:
	_release_held()
	_has_left = true
	_withdraw()


## Overrides the project settings. With null they are read again.
func configure(config: PlaywrightConfig) -> void:
	_config = config
	if not _is_on():
		_withdraw()
	elif _map != null:
		_map.publish_again()
	else:
		_refresh_tags()


func get_config() -> PlaywrightConfig:
	if _config == null:
		_config = PlaywrightConfig.new(
			Settings.read("enabled"),
			Settings.read("test_mode"),
			Settings.read("log_events"),
			Settings.read("event_buffer_max"),
			Settings.read("event_buffer_trim")
		)
	return _config


func emit_event(event_name: String, payload: Dictionary = {}) -> void:
	if _is_on() and _may_publish("event", event_name, payload):
		var message := {
			"record": {"event": event_name, "timestamp": Time.get_ticks_msec(), "data": payload},
			"log": _config.log_events,
			"max": _config.buffer_max,
			"trim": _config.buffer_trim,
		}
		if _map != null:
			_map.catch_up()
		_send_in_order("event", message)


func emit_event_to_browser(event_name: String, payload: Dictionary = {}) -> void:
	emit_event(event_name, payload)


func emit_namespaced_event(
	event_namespace: String, event_name: String, payload: Dictionary = {}
) -> void:
	var prefix := event_namespace.strip_edges()
	var trimmed := event_name.strip_edges()
	if not trimmed.is_empty():
		emit_event(trimmed if prefix.is_empty() else prefix + "." + trimmed, payload)


func set_test_state(state_namespace: String, state: Dictionary) -> void:
	var trimmed := state_namespace.strip_edges()
	if _is_on() and not trimmed.is_empty() and _may_publish("state", trimmed, state):
		_send_in_order("state", {"name": trimmed, "value": state})


func set_state(state_namespace: String, state: Dictionary) -> void:
	set_test_state(state_namespace, state)


func clear_test_state(state_namespace: String) -> void:
	var trimmed := state_namespace.strip_edges()
	if _is_on() and not trimmed.is_empty():
		_send_in_order("clear_state", {"name": trimmed})


func clear_state(state_namespace: String) -> void:
	clear_test_state(state_namespace)


## `center` and `size` are in the root viewport's units.
func register_element(key: String, center: Vector2, size: Vector2, visible := true) -> void:
	if _is_on():
		get_element_map().register(key, center, size, visible)


func unregister_element(key: String) -> void:
	if _map != null:
		_map.unregister(key)


func clear_elements() -> void:
	if _map != null:
		_map.clear()


## Null when this build does not publish.
func get_element_map() -> ElementMap:
	if not _is_on():
		return null
	if _map == null:
		_map = ElementMap.new()
		_map.setup(self)
		_map.settled.connect(_release_held)
	return _map


## Tags each node of the current scene that has `playwright` metadata, at the end of the frame.
func scan_scene(clear_existing := false) -> void:
	if _is_on():
		_scan_now.call_deferred(clear_existing)


func _scan_now(clear_existing: bool) -> void:
	if not is_inside_tree():
		return
	if clear_existing:
		clear_elements()
	for node: Node in Metadata.marked_nodes(get_tree().current_scene):
		var tag := Metadata.tag_of(node)
		if tag == null:
			tag = Metadata.new_tag()
			tag.service_path = get_path()
			node.add_child(tag)
		else:
			tag.refresh_registration()


func _is_on() -> bool:
	if _build == Build.SILENT or _has_left:
		return false
	var config := get_config()
	return _build == Build.DEBUG or config.enabled or config.test_mode


## Tags that came while the service was off got no map.
func _refresh_tags() -> void:
	if is_inside_tree() and _is_on():
		get_tree().call_group(Metadata.Tag.GROUP, "refresh_registration")


func _withdraw() -> void:
	if _map != null:
		_map.setup(null)
	_map = null
	_held.clear()
	_published.clear()
	_browser.close()


func _send_in_order(kind: String, message: Dictionary) -> void:
	if _held.is_empty() and not (kind == "event" and _map != null and _map.awaits_layout()):
		_browser.send(kind, message)
	else:
		_held.append([kind, message.duplicate(true)])


func _release_held() -> void:
	while not _held.is_empty():
		_browser.send.callv(_held.pop_front())


func _may_publish(kind: String, title: String, payload: Dictionary = {}) -> bool:
	if _build == Build.DEBUG:
		return true
	var policy := _config.payload_policy
	var reason := ""
	if policy == null:
		reason = "no payload policy is set"
	elif kind == "element":
		reason = "" if policy.allows_element(title) else "the policy does not list it"
	else:
		var rules := policy.event_fields if kind == "event" else policy.state_fields
		reason = Policy.objection(rules.get(title), payload)
	if reason.is_empty():
		return true
	var line := 'gd-playwright: the %s "%s" is not published: %s' % [kind, title, reason]
	# Once, since a denied call may well be made every frame.
	if line not in _logged:
		_logged[line] = true
		push_warning(line)
	return false


## The element map calls this on its owner.
func _publish_elements(changed: Dictionary, removed: Array[String], canvas: Vector2i) -> void:
	for key: String in changed.keys():
		if not _may_publish("element", key):
			changed.erase(key)
			removed.append(key)
	# The page must not learn a denied key from its removal either.
	var withdrawn := removed.filter(func(key: String) -> bool: return _published.erase(key))
	if changed.is_empty() and withdrawn.is_empty() and (_published.is_empty() or canvas == _canvas):
		return
	_published.merge(changed)
	_canvas = canvas
	var message := {"changed": changed, "removed": withdrawn, "width": canvas.x, "height": canvas.y}
	_browser.send("elements", message)


func _find_obstacle(key: String) -> String:
	return "" if _map == null else _map.find_obstacle(key)
