extends Node
## The runner and the framework in one.

signal start_run
signal start_script(collected)
signal start_test(name)
signal end_test
signal end_script
signal end_run

const Collected = preload("collected_script.gd")

var entry
var error_tracker = Tracker.new()
var paint_after = 0.1
var _last_paint_time = 0.0
var _options
var _collector = Collector.new()
var _hooks = {}
var _instance


class Tracker:
	var errors = {items = {}}


class Collector:
	var scripts = []


func set_gut_config(config):
	_options = config.options


func get_gut():
	return self


func get_test_collector():
	return _collector


func get_current_test_object():
	return entry


func get_current_script_object():
	return _instance


func get_pre_run_script_instance():
	return _hooks.get("pre_run_script")


func get_post_run_script_instance():
	return _hooks.get("post_run_script")


func is_running():
	return true


func add_script(path):
	var script = load(path)
	if not script or not script.can_instantiate():
		return
	# As GUT 9.4 is to every inner class in Godot 4.6.
	var inner = [] if "IS_BLIND" in script else script.get_script_constant_map().keys()
	for name in [""] + inner.filter(func(key): return key.begins_with("Test")):
		var collected = Collected.new()
		collected.path = path
		collected.inner_class_name = name
		collected.is_loaded = true
		for method in collected.load_script().get_script_method_list():
			if method.name.begins_with("test_"):
				collected.tests.append(Collected.Entry.new(method.name))
		_collector.scripts.append(collected)


func run_tests(_show_gui):
	for key in ["pre_run_script", "post_run_script"]:
		if _options[key] and not FileAccess.file_exists(_options[key]):
			return
		if _options[key]:
			_hooks[key] = load(_options[key]).new()
			_hooks[key].gut = self
	if "pre_run_script" in _hooks:
		await _hooks.pre_run_script.run()
		if _hooks.pre_run_script.is_aborted:
			end_run.emit()
			return
	start_run.emit()
	# As in GUT, the count is fixed here, and each script is read when its turn comes.
	for turn in _collector.scripts.size():
		if not _collector.scripts[turn].is_loaded:
			break
		await _run_script(_collector.scripts[turn])
	await get_tree().process_frame
	if "post_run_script" in _hooks:
		await _hooks.post_run_script.run()
	end_run.emit()
	get_tree().quit(1)


func _run_script(collected):
	start_script.emit(collected)
	_instance = collected.load_script().new()
	_instance.gut = self
	add_child(_instance)
	if _instance.should_skip_script():
		collected.was_skipped = true
		collected.skip_reason = _instance.should_skip_script()
		return
	await _run_hook(collected, "before_all")
	for test in collected.tests:
		entry = test
		await _instance.before_each()
		start_test.emit(test.name)
		await _instance.call(test.name)
		end_test.emit()
		if (Time.get_ticks_msec() - _last_paint_time) / 1000.0 > paint_after:
			_last_paint_time = Time.get_ticks_msec()
			await get_tree().process_frame
	await _run_hook(collected, "after_all")
	remove_child(_instance)
	_instance.queue_free()
	end_script.emit()


func _run_hook(collected, hook):
	entry = Collected.Entry.new(hook)
	collected.setup_teardown_tests.append(entry)
	await _instance.call(hook)
	entry = null
