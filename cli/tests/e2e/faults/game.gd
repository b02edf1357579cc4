extends Node


func ask_for_a_missing_node() -> void:
	get_node("Missing")  # at: an_error_in_a_script


func call_back(object: Object, method: String) -> void:
	object.call(method)


func spin() -> void:
	OS.delay_msec(1000000)  # at: a_hang_in_a_script


func fail_on_a_thread() -> void:
	var thread := Thread.new()
	thread.start(func() -> void: push_error("far away"))  # at: an_error_on_a_scripts_thread
	thread.wait_to_finish()
