extends Control

static var times_shown: int = 0


func _ready() -> void:
	times_shown += 1


func _on_play_pressed() -> void:
	get_tree().change_scene_to_file("uid://cn4level0001")
