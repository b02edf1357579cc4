extends RefCounted

signal gdunit_event(event)
signal gdunit_set_test_failed(is_failed)

static var only


static func instance():
	only = only if only else new()
	return only
