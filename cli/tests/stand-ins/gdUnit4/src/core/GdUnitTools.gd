extends RefCounted


static func dispose_all():
	load("res://addons/gdUnit4/src/core/GdUnitSignals.gd").only = null


static func richtext_normalize(text):
	return text.replace("[color=red]", "").replace("[/color]", "")
