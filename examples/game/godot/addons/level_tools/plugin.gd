@tool
extends EditorPlugin

var _label: Label


func _enter_tree() -> void:
	_label = Label.new()
	_label.name = "CoinCount"
	add_control_to_container(CONTAINER_TOOLBAR, _label)
	scene_changed.connect(_on_scene_changed)


func _exit_tree() -> void:
	remove_control_from_container(CONTAINER_TOOLBAR, _label)
	_label.free()


func _on_scene_changed(root: Node) -> void:
	var coins: int = root.find_children("*", "Coin").size() if root else 0
	_label.text = "Coins: %d" % coins
