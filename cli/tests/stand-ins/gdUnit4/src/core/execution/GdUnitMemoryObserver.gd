extends RefCounted


static func gc_on_guarded_instances():
	pass
