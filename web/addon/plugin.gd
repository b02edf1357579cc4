@tool
extends EditorPlugin
## Adds the autoload, the project settings, the node types and the two menu actions.

const Metadata := preload("src/metadata.gd")
const Settings := preload("src/settings.gd")

const AUTOLOAD := "PlaywrightService"
const SCAN_ITEM := "gd-playwright: Scan Scene For Metadata"
const CONVERT_ITEM := "gd-playwright: Convert Metadata To Tags"
const TYPES: Dictionary[String, Script] = {
	"PlaywrightTag": preload("src/playwright_tag_node.gd"),
	"PlaywrightEventEmitter": preload("src/playwright_event_emitter.gd"),
	"PlaywrightStatePublisher": preload("src/playwright_state_publisher.gd"),
}


func _enter_tree() -> void:
	Settings.declare()
	for type: String in TYPES:
		add_custom_type(type, "Node", TYPES[type], null)
	add_tool_menu_item(SCAN_ITEM, _scan)
	add_tool_menu_item(CONVERT_ITEM, _convert)


func _exit_tree() -> void:
	for type: String in TYPES:
		remove_custom_type(type)
	remove_tool_menu_item(SCAN_ITEM)
	remove_tool_menu_item(CONVERT_ITEM)


func _enable_plugin() -> void:
	if not ProjectSettings.has_setting("autoload/" + AUTOLOAD):
		var script: Script = get_script()
		add_autoload_singleton(AUTOLOAD, script.resource_path.get_base_dir() + "/autoload.gd")


func _scan() -> void:
	var marked := Metadata.marked_nodes(EditorInterface.get_edited_scene_root())
	var tagged := marked.filter(func(node: Node) -> bool: return Metadata.tag_of(node) != null)
	print("gd-playwright: %d with metadata, %d of them tagged" % [marked.size(), tagged.size()])


func _convert() -> void:
	var scene := EditorInterface.get_edited_scene_root()
	# A change inside an instanced scene would not be saved with this one.
	var marked := Metadata.marked_nodes(scene).filter(
		func(node: Node) -> bool: return node == scene or node.owner == scene
	)
	if not marked.is_empty():
		var history := get_undo_redo()
		history.create_action("Convert Metadata To Tags", UndoRedo.MERGE_DISABLE, scene)
		for node: Node in marked:
			_record_conversion(history, node, scene)
		history.commit_action()
	print("gd-playwright: %d converted" % marked.size())


func _record_conversion(history: EditorUndoRedoManager, node: Node, scene: Node) -> void:
	var key: Variant = node.get_meta(Metadata.KEY)
	var tag := Metadata.tag_of(node)
	if tag == null:
		tag = Metadata.new_tag()
		tag.tag_key = str(key).strip_edges()
		history.add_do_method(node, "add_child", tag, true)
		history.add_do_property(tag, "owner", scene)
		history.add_do_reference(tag)
		history.add_undo_method(node, "remove_child", tag)
	elif tag.tag_key.strip_edges().is_empty():
		history.add_do_property(tag, "tag_key", str(key).strip_edges())
		history.add_undo_property(tag, "tag_key", tag.tag_key)
	history.add_do_method(node, "remove_meta", Metadata.KEY)
	history.add_undo_method(node, "set_meta", Metadata.KEY, key)
