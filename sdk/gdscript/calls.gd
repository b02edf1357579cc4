extends RefCounted
## Calls gdextest's runtime. It is named only in text, since the user's editor does not have it.


static func ask(method: StringName, arguments: Array = []) -> Variant:
	return ClassDB.class_call_static.callv([&"GdextestRuntime", method] + arguments)


static func tell(method: StringName, arguments: Array = []) -> void:
	@warning_ignore("return_value_discarded")
	ask(method, arguments)


## From any thread. The runtime itself is only ever called on the main one.
static func fail(check: String, values: Dictionary, note: String) -> void:
	var arguments: Array = [Engine.capture_script_backtraces(), check, values, note]
	if OS.get_thread_caller_id() == OS.get_main_thread_id():
		tell(&"fail", arguments)
	else:
		ClassDB.class_call_static.bindv([&"GdextestRuntime", &"fail"] + arguments).call_deferred()


## 0 for null, and for an object that has been freed.
static func id_of(object: Object) -> int:
	return object.get_instance_id() if is_instance_valid(object) else 0
