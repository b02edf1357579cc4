class_name GdUnitTestSuite
extends Node

const Event = preload("core/event/GdUnitEvent.gd")

var reports = []
var context


func before():
	pass


func after():
	pass


func assert_equal(got, wanted):
	preload("core/GdUnitSignals.gd").instance().gdunit_set_test_failed.emit(got != wanted)
	if got != wanted:
		var text = "[color=red]%s is not %s[/color]" % [got, wanted]
		reports.append(Event.Report.new("failure", get_stack()[1].line, text))


func assert_push_error(text):
	context.error_monitor.erase_log_entry(ErrorLogEntry.new(text))


func skip(text):
	reports.append(Event.Report.new("skipped", -1, text))
