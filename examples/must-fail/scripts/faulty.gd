extends RefCounted


func push() -> void:
	push_error("pushed from a script")


func call_on_null() -> void:
	var nothing: Node = null
	nothing.get_name()


func call_into_rust(target: Object) -> void:
	target.call("explode")


func push_from_a_thread() -> void:
	var thread := Thread.new()
	thread.start(push_error.bind("pushed from a thread"))
	thread.wait_to_finish()
