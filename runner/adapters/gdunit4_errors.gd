extends "res://addons/gdUnit4/src/monitor/GodotGdErrorMonitor.gd"
## gdUnit4's monitor of errors, which also tells gdextest of each error that a test has expected.


func erase_log_entry(entry: ErrorLogEntry) -> void:
	if entry._type != ErrorLogEntry.TYPE.PUSH_WARNING:
		GdextestAdapter.excuse_error(entry._message)
	super(entry)
