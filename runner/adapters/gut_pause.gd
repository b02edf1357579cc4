extends "res://addons/gut/test.gd"
## GUT runs this, which has no tests, after scripts were loaded in the middle of its run.
##
## The frame of that load is a long one, which would cut a test's timers short. It also still has
## the nodes that the script before has queued for deletion.


func before_all() -> void:
	await get_tree().process_frame
	await get_tree().process_frame
