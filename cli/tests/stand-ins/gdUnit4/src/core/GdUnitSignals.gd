extends RefCounted

signal gdunit_event(event)

static var only


static func instance():
	only = only if only else new()
	return only
