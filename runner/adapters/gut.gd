extends SceneTree
## Has the project's own GUT run the tests that gdextest asks for.
##
## All of a process's tests are one run of GUT, so that its hooks and signals come once. GUT counts
## its scripts as a run starts, and takes each from its list only when its turn comes. So the list
## is padded at first, and grows as tests are asked for. A script that is not loaded ends the run.

# The framework's classes are loaded by path, so that its own settings for warnings apply to them.
@warning_ignore_start("unsafe_method_access", "unsafe_property_access", "unsafe_call_argument")
@warning_ignore_start("return_value_discarded", "unsafe_cast")

const BASE: String = "res://addons/gut/test.gd"
const PAUSE: String = "res://addons/gdextest/gut_pause.gd"
## GUT ends the text of a failure with this and a number.
const AT_LINE: String = "  at line "
## After this many scripts a process ends, well before the padding does.
const MAX_SCRIPTS: int = 5000

var _gut: Node
var _runner: Node
var _collector: RefCounted
var _end_marker: RefCounted
## The options of the config that select tests.
var _only_class: String
var _only_name: String
var _has_started: bool = false
var _has_ended: bool = false
## The length of the list without its padding.
var _length: int = 0
## GUT's objects for the running script or inner class, and for its tests that have not ended.
var _running: RefCounted
var _open_tests: Array = []
var _last_with_tests: RefCounted
var _hooks_seen: int = 0
## The engine's own length of a frame's sleep, while a test that has run waits for its frame to end.
var _saved_sleep: int = -1
var _hook_watcher: HookWatcher = HookWatcher.new()


## GUT has no signal for the end of `before_all`.
class HookWatcher:
	extends Logger

	var gut: Node

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		_code: String,
		_rationale: String,
		_editor_notify: bool,
		_error_type: int,
		_backtraces: Array[ScriptBacktrace]
	) -> void:
		if OS.get_thread_caller_id() == OS.get_main_thread_id():
			var running: RefCounted = gut.get_current_test_object()
			if running and running.name == "before_all":
				GdextestAdapter.blame_hook("before_all")


func _initialize() -> void:
	# What autoloads defer belongs to the start-up.
	await process_frame
	await process_frame
	var suites: Dictionary = load("res://addons/gdextest/suites.json").data
	var loader: GDScript = load("res://addons/gut/gut_loader.gd")
	var config: RefCounted = load("res://addons/gut/gut_config.gd").new()
	# Without a config that says otherwise, no test in a subfolder is passed over.
	config.options.include_subdirs = true
	if config.load_options("res://" + suites.gut_config) != 1:
		GdextestAdapter.refuse("GUT cannot read its config, res://%s" % suites.gut_config)
		return
	_runner = load("res://addons/gut/gui/GutRunner.tscn").instantiate()
	_runner.set_gut_config(config)
	root.add_child(_runner)
	_gut = _runner.get_gut()
	_collector = _gut.get_test_collector()
	if loader.has_method("restore_ignore_addons"):
		loader.restore_ignore_addons()
	if GdextestAdapter.wants_list():
		for file: String in _find_scripts(suites.gut, config.options):
			_check_inner_classes(GdextestAdapter.load_script(file, _gut.add_script.bind(file)))
	_run(config.options)


## GUT's own runner gives another code after a failed test.
func _finalize() -> void:
	if _has_ended:
		quit(0)


func _find_scripts(paths: Array, options: Dictionary) -> Array[String]:
	var files: Array[String] = []
	for path: String in paths + options.tests:
		path = path if path.begins_with("res://") else "res://" + path
		var found: Array = _scripts_in(path, options) if DirAccess.open(path) else [path]
		if not found:
			var text: String = "no script in %s runs, since GUT takes only those named `%s*%s`"
			GdextestAdapter.warn(0, text % [path, options.prefix, options.suffix])
		files.append_array(found)
	var selected: Array[String] = []
	for file: String in files:
		file = file.simplify_path()
		if file not in selected and (not options.selected or file.containsn(options.selected)):
			selected.append(file)
	return selected


func _scripts_in(folder: String, options: Dictionary) -> Array[String]:
	var files: Array[String] = []
	for name: String in DirAccess.get_files_at(folder):
		if name.begins_with(options.prefix) and name.ends_with(options.suffix):
			files.append(folder.path_join(name))
	for name: String in DirAccess.get_directories_at(folder):
		if options.include_subdirs and folder.path_join(name) != "res://addons/gut":
			files.append_array(_scripts_in(folder.path_join(name), options))
	files.sort()
	return files


## GUT 9.4 does not know a class when it sees one in Godot 4.6, and says nothing.
func _check_inner_classes(script: Script) -> void:
	if not _is_test_class(script):
		return
	var constants: Dictionary = script.get_script_constant_map()
	for name: String in constants:
		var is_it: Callable = func(collected: RefCounted) -> bool:
			return collected.path == script.resource_path and collected.inner_class_name == name
		var has_tests: bool = name.begins_with("Test") and _is_test_class(constants[name])
		if has_tests and not _collector.scripts.any(is_it):
			var text: String = "in this engine, GUT passes over `%s` in %s and its tests: update GUT"
			GdextestAdapter.fail(0, text % [name, script.resource_path])


func _is_test_class(value: Variant) -> bool:
	return value is Script and (value.resource_path == BASE or _is_test_class(value.get_base_script()))


func _run(options: Dictionary) -> void:
	_only_class = options.inner_class
	_only_name = options.unit_test_name
	# The runner insists on a folder, and GUT passes over an empty name.
	options.merge({dirs = [""], tests = [], selected = "", inner_class = ""}, true)
	options.merge({unit_test_name = "", disable_colors = true, ignore_pause = true}, true)
	options.merge({should_exit = true, junit_xml_file = ""}, true)
	_gut.set("_time_to_wait_for_final_queue_free", 0.0)
	_gut.start_run.connect(_on_start_run)
	_gut.start_test.connect(_finish_test.unbind(1))
	_gut.start_script.connect(_on_start_script)
	_gut.end_test.connect(_on_end_test)
	_gut.end_script.connect(_on_end_script)
	_gut.end_run.connect(_on_end_run)
	_hook_watcher.gut = _gut
	OS.add_logger(_hook_watcher)
	_runner.run_tests(false)
	var lacks_hook: bool = (
		(options.pre_run_script and not _gut.get_pre_run_script_instance())
		or (options.post_run_script and not _gut.get_post_run_script_instance())
	)
	if lacks_hook:
		GdextestAdapter.refuse("a hook in GUT's config is missing, or is no GutHookScript")
	elif not _gut.is_running():
		GdextestAdapter.refuse("GUT did not start its run")


## The pre-run hook has ended, and may have changed the list.
func _on_start_run() -> void:
	_has_started = true
	for collected: RefCounted in _collector.scripts if GdextestAdapter.wants_list() else []:
		var inner: String = collected.inner_class_name
		if not collected.is_loaded or (_only_class and not inner.containsn(_only_class)):
			continue
		var script: Script = collected.load_script()
		for name: String in _tests_by_name(collected):
			if not _only_name or name.contains(_only_name):
				GdextestAdapter.add_test(collected.path, inner, script, name, name, 0)
	GdextestAdapter.end_start_up("GUT finds no test in `suites.gut`, under its config")
	_end_marker = load("res://addons/gut/collected_script.gd").new()
	_collector.scripts = [_end_marker]
	_take_tests(not GdextestAdapter.wants_list())
	_length = _collector.scripts.size()
	if _length > 1:
		_collector.scripts.resize(_length + 3 * MAX_SCRIPTS)


## GUT has an overridden test twice.
func _tests_by_name(collected: RefCounted) -> Dictionary:
	var tests: Dictionary = {}
	for test: RefCounted in collected.tests:
		tests.get_or_add(String(test.name), test)
	return tests


func _take_tests(pauses: bool) -> void:
	var wanted: Dictionary = {}
	for test: Dictionary in GdextestAdapter.next_tests():
		wanted.get_or_add(test.file, []).append(test)
	var scripts: Array = _collector.scripts
	scripts.pop_back()
	if wanted and pauses:
		scripts.append_array(_collect(PAUSE))
	for file: String in wanted:
		for collected: RefCounted in _select(_collect(file), wanted[file]):
			scripts.append(collected)
			_last_with_tests = collected
			if _has_after_all(collected):
				scripts.append_array(_collect(PAUSE))
	scripts.append(_end_marker)
	_collector.scripts = scripts


## The list has a method once for each class that declares it.
func _has_after_all(collected: RefCounted) -> bool:
	var is_it: Callable = func(method: Dictionary) -> bool: return method.name == "after_all"
	return collected.load_script().get_script_method_list().filter(is_it).size() > 1


## New objects for a script and its inner classes. They take the place of GUT's list.
func _collect(file: String) -> Array:
	_collector.scripts = []
	_gut.add_script(file)
	return _collector.scripts


## Classes that have no tests come first, for their hooks. The others follow with the wanted tests.
func _select(classes: Array, wanted: Array) -> Array:
	var selected: Array = classes.filter(func(each: RefCounted) -> bool: return not each.tests)
	var inner: Variant = null
	var by_name: Dictionary = {}
	for test: Dictionary in wanted:
		if test.inner != inner:
			inner = test.inner
			var fresh: RefCounted = _class_named(inner, classes)
			# After a crash, a retry of one class may follow another class of its script.
			if fresh in selected:
				fresh = _class_named(inner, _collect(test.file))
			by_name = _tests_by_name(fresh)
			fresh.tests = []
			selected.append(fresh)
		selected[-1].tests.append(by_name[test.name])
	return selected


func _class_named(inner: String, classes: Array) -> RefCounted:
	return classes.filter(func(each: RefCounted) -> bool: return each.inner_class_name == inner)[0]


func _on_start_script(collected: RefCounted) -> void:
	if _length > 0:
		_collector.scripts.resize(_length)
		_length = 0
	_end_unrun_tests(false)
	_running = collected
	_open_tests = collected.tests.duplicate()
	_hooks_seen = 0
	if collected.path != PAUSE:
		GdextestAdapter.begin_test()


func _on_end_test() -> void:
	_finish_test()
	var test: RefCounted = _gut.get_current_test_object()
	if test != _open_tests.front():
		GdextestAdapter.fail(0, "GUT ran `%s` in place of this test" % test.name)
	_report_hooks()
	for text: String in test.fail_texts:
		GdextestAdapter.fail(_line_of(text), _message_of(text))
	if test.is_pending():
		GdextestAdapter.skip("pending: " + "; ".join(test.pending_texts))
	elif not test.did_something():
		GdextestAdapter.skip("risky: it made no assertion")
	_excuse_expected_errors()
	_open_tests.pop_front()
	# GUT lets a frame pass now and then. One after each test keeps what it has deferred, and its
	# `quit`, from being blamed on a later test.
	_gut.set("paint_after", 1.0)
	_gut.set("_last_paint_time", -INF)
	_saved_sleep = OS.low_processor_usage_mode_sleep_usec
	OS.low_processor_usage_mode_sleep_usec = 0
	process_frame.connect(_finish_test)
	if Engine.is_in_physics_frame():
		_wait_one_frame_more.call_deferred()


## After a physics step, `process_frame` still belongs to the same frame. GUT's own `await` of that
## signal was connected straight after ours.
func _wait_one_frame_more() -> void:
	var waiting: Array = process_frame.get_connections()
	var ours: int = waiting.find_custom(
		func(each: Dictionary) -> bool: return each.callable == _finish_test
	)
	waiting = waiting.slice(ours, ours + 2) if ours >= 0 else []
	for each: Dictionary in waiting:
		process_frame.disconnect(each.callable)
	await process_frame
	for each: Dictionary in waiting:
		process_frame.connect(each.callable, each.flags)


## A script's last test stays open to the script's end, unless an `after_all` comes first.
func _finish_test() -> void:
	if _saved_sleep < 0:
		return
	process_frame.disconnect(_finish_test)
	OS.low_processor_usage_mode_sleep_usec = _saved_sleep
	_saved_sleep = -1
	if _open_tests:
		GdextestAdapter.end_test(false)
		GdextestAdapter.begin_test()
	else:
		GdextestAdapter.end_test_before_hook("after_all", BASE, _is_full())


func _is_full() -> bool:
	return _running == _last_with_tests and _collector.scripts.size() > MAX_SCRIPTS


func _on_end_script() -> void:
	_finish_test()
	_report_hooks()
	if _running.path == PAUSE:
		# GUT has only queued it for deletion, and the next script may count orphans.
		_gut.get_current_script_object().free()
	if _open_tests:
		_end_unrun_tests(false)
	elif _running.tests:
		GdextestAdapter.end_test(_is_full())
	if _collector.scripts[-2] == _running:
		_take_tests(true)


func _on_end_run() -> void:
	OS.remove_logger(_hook_watcher)
	if not _has_started:
		GdextestAdapter.refuse("GUT ended its run before any test, as after `abort()` in its hook")
		return
	_end_unrun_tests(true)
	var hook: RefCounted = _gut.get_post_run_script_instance()
	if hook and hook.get_exit_code():
		GdextestAdapter.fail(0, "GUT's post-run hook set the exit code %d" % hook.get_exit_code())
	_has_ended = true
	GdextestAdapter.end_run()


## GUT sends no signal for the end of a script that it skips.
func _end_unrun_tests(is_end_of_run: bool) -> void:
	while _open_tests:
		_open_tests.pop_front()
		GdextestAdapter.begin_test()
		if _running.was_skipped:
			GdextestAdapter.skip(_running.skip_reason)
		else:
			GdextestAdapter.fail(0, "GUT did not run this test")
		GdextestAdapter.end_test(is_end_of_run and not _open_tests)


func _report_hooks() -> void:
	for hook: RefCounted in _running.setup_teardown_tests.slice(_hooks_seen):
		_hooks_seen += 1
		for text: String in hook.fail_texts:
			var message: String = "in `%s`: %s" % [hook.name, _message_of(text)]
			GdextestAdapter.report_hook(_running.path, _line_of(text), message, true)


func _message_of(failure: String) -> String:
	return failure.rsplit(AT_LINE, true, 1)[0].strip_edges()


func _line_of(failure: String) -> int:
	return failure.rsplit(AT_LINE, true, 1)[-1].to_int() if AT_LINE in failure else 0


## GUT 9.4 tracks no errors.
func _excuse_expected_errors() -> void:
	var tracker: Object = _gut.get("error_tracker")
	if not tracker:
		return
	for errors: Array in tracker.errors.items.values():
		for error: RefCounted in errors:
			if error.handled and error.error_type != Logger.ERROR_TYPE_WARNING:
				GdextestAdapter.excuse_error(error.rationale if error.rationale else error.code)
	# They would count against a later attempt at the same test.
	tracker.errors.items.clear()
