extends SceneTree
## Has the project's own gdUnit4 run the tests that gdextest asks for.

# The framework's classes are loaded by path, so that its own settings for warnings apply to them.
@warning_ignore_start("unsafe_method_access", "unsafe_property_access", "unsafe_call_argument")
@warning_ignore_start("return_value_discarded", "unsafe_cast")

const CORE: String = "res://addons/gdUnit4/src/core/"
## gdUnit4 reads errors from the engine's log, which gdextest's command line puts here.
const LOG_FILE: String = "user://logs/godot.log"
const BASE: String = "res://addons/gdUnit4/src/GdUnitTestSuite.gd"
const HOOKS_SETTING: String = "gdunit4/hooks/session_hooks"
const RETRY_SETTING: String = "gdunit4/settings/test/flaky_check_enable"
const TIMEOUT_SETTING: String = "gdunit4/settings/test/test_timeout_seconds"
## A test's own limit is for gdUnit4 to keep, which gets this long to do so.
const GRACE_MS: int = 5000

var _events: GDScript
var _scanner: RefCounted
## gdUnit4's cases, by script and then by name.
var _cases: Dictionary = {}
## The path of the running suite, and those of its cases that have not ended.
var _suite: String
var _open_cases: Array = []
## The event that says how the first of those went. Version 5.0 sends one for each of its retries.
var _outcome: Object
var _is_in_before: bool = false
var _hooks: Object
var _session: RefCounted


func _initialize() -> void:
	# What autoloads defer belongs to the start-up.
	await process_frame
	await process_frame
	ProjectSettings.set_setting("debug/file_logging/enable_file_logging", true)
	ProjectSettings.set_setting("debug/file_logging/log_path", LOG_FILE)
	var executor: Variant = _make("execution/GdUnitTestSuiteExecutor.gd")
	_scanner = _make("GdUnitTestSuiteScanner.gd")
	_events = _core("event/GdUnitEvent.gd")
	if not (executor and _scanner and _events):
		var plugin: ConfigFile = ConfigFile.new()
		plugin.load("res://addons/gdUnit4/plugin.cfg")
		var version: String = plugin.get_value("plugin", "version")
		GdextestAdapter.refuse("gdUnit4 %s does not load in this engine, or has changed" % version)
		return
	_signals().gdunit_event.connect(_on_event)
	_signals().gdunit_set_test_failed.connect(_on_check)
	if GdextestAdapter.wants_list():
		for path: String in load("res://addons/gdextest/suites.json").data.gdunit4:
			_list(("res://" + path).simplify_path())
		_check_session_hooks()
	GdextestAdapter.end_start_up("gdUnit4 finds no test in `suites.gdunit4`")
	await _run(executor)
	_cases.clear()
	_core("GdUnitTools.gd").dispose_all()
	await _core("execution/GdUnitMemoryObserver.gd").gc_on_guarded_instances()
	await process_frame
	await physics_frame
	GdextestAdapter.end_run()


func _core(path: String) -> GDScript:
	return load(CORE + path) if ResourceLoader.exists(CORE + path) else null


func _make(path: String) -> Variant:
	var script: GDScript = _core(path)
	return script.new() if script and script.can_instantiate() else null


func _signals() -> Object:
	return _core("GdUnitSignals.gd").instance()


func _list(path: String) -> void:
	if path in ["res://addons/gdUnit4/bin", "res://addons/gdUnit4/src"] or path in _cases:
		return
	if DirAccess.open(path):
		if not FileAccess.file_exists(path.path_join(".gdignore")):
			for name: String in DirAccess.get_files_at(path) + DirAccess.get_directories_at(path):
				_list(path.path_join(name))
	elif path.get_extension() == "gd":
		_list_script(path)


func _list_script(file: String) -> void:
	var source: String = FileAccess.get_file_as_string(file)
	# Any other script that does not load may be meant not to.
	var may_have_tests: bool = source.contains("GdUnitTestSuite") or source.contains("func test_")
	var load_it: Callable = _scanner.load_with_disabled_warnings.bind(file)
	var script: Script
	if may_have_tests:
		script = GdextestAdapter.load_script(file, load_it)
	else:
		script = load_it.call()
	if not script or not _scanner.is_test_suite(script):
		return
	var cases: Dictionary = _discover(file)
	for name: String in cases:
		var function: String = cases[name].test_name
		GdextestAdapter.add_test(file, "", script, function, name, _limit_ms(source, function))


## gdUnit4 goes on without one that does not load. From version 6 on, each can be switched off.
func _check_session_hooks() -> void:
	var hooks: Variant = ProjectSettings.get_setting(HOOKS_SETTING, [])
	for file: String in hooks:
		if not file.begins_with(CORE) and (hooks is not Dictionary or hooks[file]):
			GdextestAdapter.require_script(file)


func _discover(file: String) -> Dictionary:
	if file not in _cases:
		var cases: Dictionary = _cases.get_or_add(file, {})
		var add: Callable = func(case: RefCounted) -> void:
			var suffix: String = "" if case.attribute_index < 0 else "/%d" % case.attribute_index
			cases.get_or_add(case.test_name + suffix, case)
		var script: Script = _scanner.load_with_disabled_warnings(file)
		_core("discovery/GdUnitTestDiscoverer.gd").discover_tests(script, add)
	return _cases[file]


## The limit that the test or the project has set, or 0.
func _limit_ms(source: String, function: String) -> int:
	var pattern: String = r"func\s+\Q%s\E\s*\((?:(?!\nfunc)[^#])*?timeout\b[^=,)]*=\s*([\d_]+)"
	var own: RegExMatch = RegEx.create_from_string(pattern % function).search(source)
	var of_project: int = ProjectSettings.get_setting(TIMEOUT_SETTING, 0) * 1000
	var limit: int = own.get_string(1).replace("_", "").to_int() if own else of_project
	return limit + GRACE_MS if limit > 0 else 0


func _run(executor: RefCounted) -> void:
	while true:
		var wanted: Array = []
		for test: Dictionary in GdextestAdapter.next_tests():
			wanted.append(_discover(test.file)[test.name])
		if not wanted:
			break
		await _add_to_session(_typed(wanted))
		# The frame in which scripts were loaded is a long one, which would cut a test's timers short.
		await process_frame
		await process_frame
		while wanted:
			while wanted and (not _open_cases or _suite_of(wanted[0]) == _suite):
				_suite = _suite_of(wanted[0])
				_open_cases.append(wanted.pop_front())
			GdextestAdapter.begin_test()
			await executor.run_and_wait(_typed(_open_cases))
			# A `quit` in `after` takes effect only now.
			if not _open_cases:
				await process_frame
			while _open_cases:
				_end_case()
	if _session:
		await _call_hooks("execute_shutdown")


func _typed(cases: Array) -> Array:
	return Array(cases, TYPE_OBJECT, "RefCounted", _core("discovery/GdUnitTestCase.gd"))


## In 5.0, an inherited test belongs to the suite that declares it.
func _suite_of(case: RefCounted) -> String:
	return case.suite_resource_path if "suite_resource_path" in case else case.source_file


## Sessions and their hooks came with 5.1. A process has one, which begins with its first tests.
func _add_to_session(cases: Array) -> void:
	var service: GDScript = _core("hooks/GdUnitTestSessionHookService.gd")
	if _session:
		_session._test_cases.append_array(cases)
	elif service:
		_hooks = service.instance()
		for hook: RefCounted in _hooks.enigne_hooks:
			# gdUnit4's own write its reports, which nobody would find.
			if hook.get_script().resource_path.begins_with(CORE):
				hook.set_meta("enabled", false)
		_session = _core("runners/GdUnitTestSession.gd").new(cases, "user://reports")
		await _call_hooks("execute_startup")


func _call_hooks(method: String) -> void:
	var result: RefCounted = await _hooks.call(method, _session)
	if result.is_error():
		GdextestAdapter.fail(0, result.error_message())


## Its reports come only after it has freed the test's nodes.
func _on_check(has_failed: bool) -> void:
	if has_failed:
		GdextestAdapter.look_at_scene()


func _on_event(event: Object) -> void:
	var is_its_suite: bool = event.resource_path() == _suite
	if event.type() == _events.TESTSUITE_BEFORE and is_its_suite:
		_is_in_before = true
		_watch_expected_errors()
	elif event.type() == _events.TESTSUITE_AFTER and is_its_suite:
		_report_suite(event)
	elif event.type() == _events.TESTCASE_BEFORE and _is_about(event, 0) and _is_in_before:
		_is_in_before = false
		GdextestAdapter.blame_hook("before")
	elif event.type() == _events.TESTCASE_BEFORE and _is_about(event, 1):
		_end_case()
	elif event.type() == _events.TESTCASE_AFTER and _is_about(event, 0):
		_outcome = event
		var may_retry: bool = _has_failed(event) and ProjectSettings.get_setting(RETRY_SETTING, false)
		# The last case stays open to the end of its suite, unless an `after` comes first.
		if _open_cases.size() == 1 and not may_retry and GdextestAdapter.has_hook("after", BASE):
			_close_case()
			GdextestAdapter.end_test_before_hook("after", BASE, false)


func _is_about(event: Object, open_case: int) -> bool:
	return open_case < _open_cases.size() and event.guid().equals(_open_cases[open_case].guid)


func _has_failed(event: Object) -> bool:
	return event.is_failed() or event.is_error()


func _close_case() -> void:
	if _outcome:
		_report_case(_outcome)
	else:
		GdextestAdapter.fail(0, "gdUnit4 did not run this test")
	_open_cases.pop_front()
	_outcome = null


func _end_case() -> void:
	_close_case()
	GdextestAdapter.end_test(false)
	if _open_cases:
		GdextestAdapter.begin_test()


func _watch_expected_errors() -> void:
	var thread: RefCounted = _core("thread/GdUnitThreadManager.gd").get_current_context()
	var monitor: GDScript = load("res://addons/gdextest/gdunit4_errors.gd")
	thread.get_execution_context().error_monitor = monitor.new()


## After gdUnit4's own retries, the reports are those of all attempts.
func _report_case(event: Object) -> void:
	var has_failed: bool = _has_failed(event)
	var is_explained: bool = not has_failed
	var seen: Dictionary = {}
	for report: Object in event.reports():
		if seen.get_or_add([report.line_number(), report.message()], report) != report:
			continue
		if report.is_skipped():
			GdextestAdapter.skip(" ".join(_text_of(report).replace("\n", " ").split(" ", false)))
		elif has_failed and (report.is_failure() or report.is_error()):
			GdextestAdapter.fail(report.line_number(), _text_of(report))
			is_explained = true
		else:
			GdextestAdapter.warn(report.line_number(), _text_of(report))
	if not is_explained:
		GdextestAdapter.fail(0, "gdUnit4 has failed it, and gives no reason")


func _report_suite(event: Object) -> void:
	for report: Object in event.reports():
		var text: String = "in the suite's `before` or `after`: " + _text_of(report)
		var has_failed: bool = report.is_failure() or report.is_error()
		if not report.is_skipped():
			GdextestAdapter.report_hook(event.resource_path(), report.line_number(), text, has_failed)


func _text_of(report: Object) -> String:
	return _core("GdUnitTools.gd").richtext_normalize(report.message()).strip_edges()
