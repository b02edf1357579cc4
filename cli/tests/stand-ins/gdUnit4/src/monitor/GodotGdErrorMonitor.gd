extends RefCounted


func erase_log_entry(_entry: ErrorLogEntry) -> void:
	pass
