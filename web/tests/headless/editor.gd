@tool
extends EditorPlugin
## Picks the addon's actions from the editor's Tools menu, and prints what they did.


func _enter_tree() -> void:
	while EditorInterface.get_edited_scene_root() == null:
		await get_tree().process_frame
	while EditorInterface.get_resource_filesystem().is_scanning():
		await get_tree().process_frame
	var scene := EditorInterface.get_edited_scene_root()
	var old := scene.get_node("Old")
	print("buffer: ", ProjectSettings.get_setting("gd_playwright/event_buffer_max"))
	_pick("gd-playwright: Scan Scene For Metadata")
	_pick("gd-playwright: Convert Metadata To Tags")
	var tag := old.get_node("PlaywrightTag")
	prints("converted:", tag.get("tag_key"), tag.owner == scene, old.has_meta("playwright"))
	get_undo_redo().get_history_undo_redo(get_undo_redo().get_object_history_id(scene)).undo()
	prints("undone:", old.get_child_count(), old.has_meta("playwright"))
	get_tree().quit()


func _pick(title: String) -> void:
	for menu: PopupMenu in get_tree().root.find_children("*", "PopupMenu", true, false):
		for index: int in menu.item_count:
			if menu.get_item_text(index) == title:
				menu.index_pressed.emit(index)
