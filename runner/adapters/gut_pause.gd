extends "res://addons/gut/test.gd"
## GUT runs this, which has no tests, to end the frame of an `after_all` or of a load of scripts.
##
## A `quit` in the hook takes effect only then. The frame of a load is a long one, which would cut
## a test's timers short, and still has the nodes that the script before has queued for deletion.


func before_all() -> void:
	await get_tree().process_frame
	await get_tree().process_frame
