extends RefCounted

const Event = preload("../event/GdUnitEvent.gd")
const Signals = preload("../GdUnitSignals.gd")
const Threads = preload("../thread/GdUnitThreadManager.gd")


func run_and_wait(cases):
	var by_file = {}
	for case in cases:
		by_file.get_or_add(case.source_file, []).append(case)
	for file in by_file:
		var suite = load(file).new()
		suite.context = Threads.context
		Engine.get_main_loop().root.add_child(suite)
		await Engine.get_main_loop().process_frame
		_send(Event.TESTSUITE_BEFORE, file, null, suite)
		await suite.before()
		for case in by_file[file]:
			_send(Event.TESTCASE_BEFORE, "", case.guid, suite)
			await suite.callv(case.test_name, [case.attribute_index].filter(func(at): return at >= 0))
			_send(Event.TESTCASE_AFTER, "", case.guid, suite)
		await suite.after()
		_send(Event.TESTSUITE_AFTER, file, null, suite)
		suite.free()


func _send(kind, file, guid, suite):
	Signals.instance().gdunit_event.emit(Event.new(kind, file, guid, suite.reports))
	suite.reports = []
